#include "arrow_module/annotations.hpp"

#include <array>
#include <string_view>
#include <utility>

namespace saltjoin {
namespace {

using parquet::LogicalType;

std::array<std::pair<std::string_view, std::shared_ptr<const LogicalType>>, 6> annotations() {
  return {{{"enum", LogicalType::Enum()},
           {"bson", LogicalType::BSON()},
           {"parquet.interval", LogicalType::Interval()},
           {"time(ms, UTC)", LogicalType::Time(true, LogicalType::TimeUnit::MILLIS)},
           {"time(us, UTC)", LogicalType::Time(true, LogicalType::TimeUnit::MICROS)},
           {"time(ns, UTC)", LogicalType::Time(true, LogicalType::TimeUnit::NANOS)}}};
}

}  // namespace

void note_annotation(const LogicalType& logical, ColumnType& type) {
  if (logical.is_enum()) type.kind = ColumnType::Kind::kText;
  for (const auto& [name, annotation] : annotations()) {
    if (annotation->Equals(logical)) type.extension = name;
  }
}

std::shared_ptr<parquet::schema::GroupNode> annotated(const parquet::schema::GroupNode& schema,
                                                      const std::vector<NamedColumn>& columns) {
  using parquet::schema::GroupNode;
  using parquet::schema::PrimitiveNode;
  parquet::schema::NodeVector fields;
  for (const NamedColumn& column : columns) {
    parquet::schema::NodePtr& field = fields.emplace_back(schema.field(static_cast<int>(fields.size())));
    for (const auto& [name, annotation] : annotations()) {
      if (name != column.type.extension) continue;
      const auto& plain = static_cast<const PrimitiveNode&>(*field);
      field =
          PrimitiveNode::Make(plain.name(), plain.repetition(), annotation, plain.physical_type(), plain.type_length());
    }
  }
  return std::static_pointer_cast<GroupNode>(GroupNode::Make(schema.name(), schema.repetition(), fields));
}

}  // namespace saltjoin

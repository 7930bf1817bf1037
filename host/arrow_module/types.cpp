#include "arrow_module/types.hpp"

#include <arrow/extension_type.h>
#include <arrow/type.h>

#include <algorithm>
#include <array>

#include "arrow_module/errors.hpp"

namespace saltjoin {
namespace {

using Kind = ColumnType::Kind;
using Id = arrow::Type;

std::int32_t scale_of(arrow::TimeUnit::type unit) { return 3 * static_cast<std::int32_t>(unit); }

ColumnType nested_type_of(const arrow::DataType& type, ColumnType nested) {
  for (const std::shared_ptr<arrow::Field>& field : type.fields()) {
    ColumnType& child = nested.children.emplace_back(column_type_of(*field->type()));
    if (child.kind == Kind::kUnreadable) return child;
    child.child_name = field->name();
    child.is_nullable = field->nullable();
  }
  return nested;
}

std::shared_ptr<arrow::DataType> arrow_type_of(const ColumnType& type);

std::shared_ptr<arrow::DataType> nested_storage_of(const ColumnType& type) {
  arrow::FieldVector fields;
  for (const ColumnType& child : type.children)
    fields.push_back(arrow::field(child.child_name, arrow_type_of(child), child.is_nullable));
  if (type.kind == Kind::kStruct) return arrow::struct_(fields);
  if (type.kind == Kind::kMap) return take(arrow::MapType::Make(fields[0]));
  if (type.length != 0) return arrow::fixed_size_list(fields[0], static_cast<std::int32_t>(type.length));
  return type.is_large ? arrow::large_list(fields[0]) : arrow::list(fields[0]);
}

std::shared_ptr<arrow::DataType> storage_of(const ColumnType& type) {
  const auto unit = static_cast<arrow::TimeUnit::type>(std::clamp(type.scale / 3, 0, 3));
  const auto width = static_cast<std::size_t>(std::countr_zero(type.bits / 8));  // 0 for a byte, 3 for eight.
  const auto precision = static_cast<std::int32_t>(type.precision);
  switch (type.kind) {
    case Kind::kNull: return arrow::null();
    case Kind::kBinary:
      return type.bits != 0  ? arrow::fixed_size_binary(static_cast<std::int32_t>(type.bits / 8))
             : type.is_large ? arrow::large_binary()
                             : arrow::binary();
    case Kind::kBool: return arrow::boolean();
    case Kind::kInteger: return (type.is_signed ? arrow::SignedIntTypes() : arrow::UnsignedIntTypes())[width];
    case Kind::kDecimal:
      return std::array{arrow::decimal32, arrow::decimal64, arrow::decimal128, arrow::decimal256}[width - 2](
          precision, type.scale);
    case Kind::kFloat:
      return type.bits == 64 ? arrow::float64() : type.bits == 32 ? arrow::float32() : arrow::float16();
    case Kind::kDate: return type.bits == 64 ? arrow::date64() : arrow::date32();
    case Kind::kTime: return type.bits == 64 ? arrow::time64(unit) : arrow::time32(unit);
    case Kind::kTimestamp: return arrow::timestamp(unit, type.zone);
    case Kind::kDuration: return arrow::duration(unit);
    case Kind::kInterval:
      return type.bits == 128  ? arrow::month_day_nano_interval()
             : type.bits == 64 ? arrow::day_time_interval()
                               : arrow::month_interval();
    case Kind::kList:
    case Kind::kMap:
    case Kind::kStruct: return nested_storage_of(type);
    default: return type.is_large ? arrow::large_utf8() : arrow::utf8();
  }
}

std::shared_ptr<arrow::DataType> arrow_type_of(const ColumnType& type) {
  const std::shared_ptr<arrow::ExtensionType> extension = arrow::GetExtensionType(type.extension);
  return extension == nullptr ? storage_of(type)
                              : take(extension->Deserialize(storage_of(type), type.extension_metadata));
}

}  // namespace

ColumnType column_type_of(const arrow::DataType& type) {
  const auto bits = static_cast<std::uint32_t>(std::max(type.bit_width(), 0));
  const Id::type id = type.id();
  if (arrow::is_integer(id)) return {.kind = Kind::kInteger, .bits = bits, .is_signed = arrow::is_signed_integer(id)};
  if (arrow::is_floating(id)) return {.kind = Kind::kFloat, .bits = bits};
  if (arrow::is_interval(id)) return {.kind = Kind::kInterval, .bits = bits};
  if (const auto* decimal = dynamic_cast<const arrow::DecimalType*>(&type)) {
    return {.kind = Kind::kDecimal,
            .bits = bits,
            .precision = static_cast<std::uint32_t>(decimal->precision()),
            .scale = decimal->scale()};
  }
  switch (id) {
    case Id::NA: return {.kind = Kind::kNull};
    case Id::BOOL: return {.kind = Kind::kBool, .bits = 8};
    case Id::STRING:
    case Id::STRING_VIEW:
    case Id::LARGE_STRING: return {.kind = Kind::kText, .is_large = id == Id::LARGE_STRING};
    case Id::BINARY:
    case Id::BINARY_VIEW:
    case Id::FIXED_SIZE_BINARY:
    case Id::LARGE_BINARY: return {.kind = Kind::kBinary, .bits = bits, .is_large = id == Id::LARGE_BINARY};
    case Id::DATE32:
    case Id::DATE64: return {.kind = Kind::kDate, .bits = bits};
    case Id::TIME32:
    case Id::TIME64:
      return {.kind = Kind::kTime, .bits = bits, .scale = scale_of(static_cast<const arrow::TimeType&>(type).unit())};
    case Id::DURATION:
      return {.kind = Kind::kDuration,
              .bits = bits,
              .scale = scale_of(static_cast<const arrow::DurationType&>(type).unit())};
    case Id::TIMESTAMP: {
      const auto& timestamp = static_cast<const arrow::TimestampType&>(type);
      return {
          .kind = Kind::kTimestamp, .bits = bits, .scale = scale_of(timestamp.unit()), .zone = timestamp.timezone()};
    }
    case Id::LIST:
    case Id::LIST_VIEW: return nested_type_of(type, {.kind = Kind::kList});
    case Id::LARGE_LIST:
    case Id::LARGE_LIST_VIEW: return nested_type_of(type, {.kind = Kind::kList, .is_large = true});
    case Id::FIXED_SIZE_LIST:
      return nested_type_of(
          type, {.kind = Kind::kList,
                 .length = static_cast<std::uint32_t>(static_cast<const arrow::FixedSizeListType&>(type).list_size())});
    case Id::MAP: return nested_type_of(type, {.kind = Kind::kMap});
    case Id::STRUCT: return nested_type_of(type, {.kind = Kind::kStruct});
    case Id::DICTIONARY: return column_type_of(*static_cast<const arrow::DictionaryType&>(type).value_type());
    case Id::EXTENSION: {
      const auto& extension = static_cast<const arrow::ExtensionType&>(type);
      ColumnType storage = column_type_of(*extension.storage_type());
      storage.extension = extension.extension_name();
      storage.extension_metadata = extension.Serialize();
      return storage;
    }
    default: return {.kind = Kind::kUnreadable, .extension = type.name()};
  }
}

std::vector<NamedColumn> columns_of(const arrow::Schema& schema) {
  std::vector<NamedColumn> columns;
  for (const std::shared_ptr<arrow::Field>& field : schema.fields())
    columns.push_back({field->name(), column_type_of(*field->type())});
  return columns;
}

std::shared_ptr<arrow::Schema> schema_of(const std::vector<NamedColumn>& columns) {
  arrow::FieldVector fields;
  for (const auto& [name, type] : columns) fields.push_back(arrow::field(name, arrow_type_of(type)));
  return arrow::schema(std::move(fields));
}

}  // namespace saltjoin

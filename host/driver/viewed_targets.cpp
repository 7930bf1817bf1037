#include "driver/viewed_targets.hpp"

namespace saltjoin {
namespace {

std::vector<NamedColumn> result_columns(const logical::Plan& plan) {
  std::vector<NamedColumn> columns;
  for (const ColumnId id : plan.result.columns) {
    const ColumnInfo& info = plan.columns[id];
    const std::size_t number = columns.size();
    ColumnType type = info.type;
    if (type.kind == ColumnType::Kind::kUntyped && info.profile.fitting.best_bit() != 0)
      type = info.profile.fitting.best();
    columns.push_back({number < plan.result.names.size() ? plan.result.names[number] : info.name, std::move(type)});
  }
  return columns;
}

}  // namespace

Target& ViewedTargets::open(const OutputPlan& output, const std::string& header) {
  ResultViewer* const viewer = prepared_.options.viewer;
  if (viewer == nullptr || !output.side_file.empty()) return files_.open(output, header);
  Target* const table = viewer->take_result(result_columns(prepared_.diff ? prepared_.diff->changes : prepared_.plan));
  result_ = &files_.open(output, table != nullptr ? "" : header);
  return table != nullptr ? *table : *this;
}

void ViewedTargets::append(std::string_view encoded) {
  if (!encoded.empty()) prepared_.options.viewer->before_output();
  result_->append(encoded);
}

void ViewedTargets::finish() {
  if (prepared_.options.viewer != nullptr) prepared_.options.viewer->before_output();
}

}  // namespace saltjoin

// The columns of a job's inputs, by name and by position.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "job/schema.hpp"
#include "job/syntax.hpp"
#include "plan/query.hpp"

namespace saltjoin {

// The inputs in which a name is looked for, in rising order.
using Inputs = std::vector<std::uint32_t>;

// An input without rows may have unknown columns. It then gains any that is asked for and found nowhere else.
class Catalog {
 public:
  // `query` tells which steps are bound so far, and outlives the catalog.
  Catalog(std::vector<Schema> schemas, const Query& query);

  [[nodiscard]] std::size_t size() const { return tables_.size(); }
  [[nodiscard]] const Schema& schema(std::uint32_t input) const { return tables_[input].schema; }

  // None if the inputs are not known to have it. Throws if it fits two columns that are not joined to each other.
  [[nodiscard]] std::optional<InputColumn> look_up(const ColumnName& name, const Inputs& inputs) const;
  // Throws if there is none, naming the likeliest cause.
  InputColumn find(const ColumnName& name, const Inputs& inputs);
  // Whether find() would take any name.
  [[nodiscard]] bool can_invent(const ColumnName& name, const Inputs& inputs) const;
  // The column whose name differs from this one by a slip of the hand, if any.
  [[nodiscard]] std::optional<InputColumn> near_to(const ColumnName& name, const Inputs& inputs) const;
  // Throws unless the name's letter, if it has one, is among the inputs.
  void check_letter(const ColumnName& name, const Inputs& inputs) const;

  // Records that a key has joined two columns.
  void link(InputColumn left, InputColumn right);
  // The columns that the steps so far have joined to this one, directly or not, and itself.
  [[nodiscard]] std::set<InputColumn> joined_to(InputColumn column) const;
  // What the column shows if it is named without its letter.
  [[nodiscard]] Choices bare(InputColumn column) const;

  [[nodiscard]] std::string name_of(InputColumn column) const;  // Its own name, or else one such as b.2.
  [[nodiscard]] std::uint32_t known_width(std::uint32_t input) const;

 private:
  struct Table {
    Schema schema;
    std::multimap<std::string, std::uint32_t> exact;
    std::multimap<std::string, std::uint32_t> loose;
    std::unordered_map<std::uint32_t, std::string> names;

    void add_name(const std::string& name, std::uint32_t index);
  };

  [[nodiscard]] std::vector<InputColumn> columns_named(const std::string& name, const Inputs& inputs) const;
  [[nodiscard]] std::vector<InputColumn> partition_columns_named(const std::string& name, const Inputs& inputs) const;
  [[nodiscard]] std::string label(InputColumn column) const;
  [[nodiscard]] bool may_be_missing(std::uint32_t input) const;
  [[nodiscard]] std::string likeliest_cause(const ColumnName& name, const Inputs& inputs) const;
  [[noreturn]] void refuse_unknown(const ColumnName& name, const Inputs& inputs) const;

  const Query& query_;
  std::vector<Table> tables_;
  std::multimap<InputColumn, InputColumn> links_;
};

// Throws a usage error of the form "OPTION: 'name' CAUSE". It points at the name if that is inside an expression.
[[noreturn]] void refuse_name(const ColumnName& name, const std::string& cause, const std::string& details = {});

}  // namespace saltjoin

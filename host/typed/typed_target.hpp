// Turns blocks of records, or of flat rows, into Parquet, ORC or Arrow files. It gathers the blocks of a row group, has
// a thread of its own encode each row group, and writes them in order.
#pragma once

#include <cstdint>
#include <deque>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "io/fs/target.hpp"
#include "job/warnings.hpp"
#include "typed/arrow_module.hpp"
#include "typed/inferred_types.hpp"
#include "typed/timestamp_units.hpp"

namespace saltjoin {

class TypedTarget final : public Target {
 public:
  struct Options {
    std::string name;
    FileFormat format = FileFormat::kParquet;
    std::optional<Compression> compression;
    std::vector<RecordColumn> columns;
    std::uint64_t part_bytes = 0;  // If not 0, `file` is a directory, whose parts should have about so many.
    unsigned threads = 1;
    std::uint64_t memory_bytes = 0;
    std::string temp_dir;
    ResultStream* stream = nullptr;     // If set, it takes the rows, and `file` stays empty.
    std::vector<std::uint32_t> digits;  // If given, the greatest digits() of all parts of one result.
    std::uint32_t positions = 0;        // So many cells end each record, and are not written.
    Locate locate;
    // After a value that does not fit its inferred type, it takes all records before it throws TypeMisfit.
    bool surveys_all = false;
  };

  // `file` takes the encoded bytes.
  TypedTarget(Options options, Target& file, Warnings& warnings);

  [[nodiscard]] bool is_stream() const { return options_.stream != nullptr; }
  // Before the first rows: asks it to take flat rows in place of records. False if it cannot.
  bool switch_to_flat_rows();
  // Those of the stored values.
  [[nodiscard]] std::span<const ColumnType> types() const { return types_; }
  // Whether a column's cells are those values as they come. If not, any thread may make them so, in place. That is
  // false if a value does not fit an inferred type.
  [[nodiscard]] bool comes_as_stored(std::size_t column) const;
  bool to_stored(std::size_t column, std::span<Cell> cells, Arena& arena) const;

  // A block of flat rows for a stream becomes a row group here, while it is still in the worker's cache.
  std::string_view encode(std::string_view records, std::string& buffer) const override;
  // Takes whole records, or whole flat rows.
  void append(std::string_view records) override;
  void finish() override;

  // Whether some scale or unit shows only when all rows have been seen. Several files that must agree in those show one
  // target all their records first, and are then written with its digits().
  [[nodiscard]] bool has_open_types() const { return held_ != nullptr; }
  void note_digits(std::string_view records);

  // These two are for after finish(). The second has counts of digits from which the open scales were settled.
  [[nodiscard]] const std::vector<RecordColumn>& columns() const { return options_.columns; }
  [[nodiscard]] std::vector<std::uint32_t> digits() const;

 private:
  struct Digits {
    std::optional<std::uint32_t> scale;
    std::uint32_t whole = 1;
    TimestampNeeds timestamps;
  };
  struct Encoded {
    std::unique_ptr<RowGroupEncoder> group;  // Null if a value does not fit its inferred type.
    std::string records;                     // With slack. The buffer can be used again.
  };

  void open_writer();
  void append_ready(std::unique_ptr<RowGroupEncoder> group);
  void hold_back(std::string_view records);
  void settle_scale(NamedColumn& column, const Digits& digits);
  void settle_units(NamedColumn& column, TimestampNeeds needs) const;
  void start_encoding(std::launch launch);
  void write_next();
  [[nodiscard]] std::unique_ptr<RowGroupEncoder> row_group_of(std::string_view records) const;
  void survey(std::string_view records);
  void check_text(const std::string& column, const ColumnType& type, Cell text) const;

  Options options_;
  Target& file_;
  Warnings& warnings_;
  std::size_t group_bytes_;
  std::size_t most_encoding_;

  // While a scale or a unit is open, the records wait in this file.
  std::shared_ptr<File> held_;
  std::vector<std::size_t> held_sizes_;
  std::vector<Digits> digits_;
  std::vector<std::optional<ColumnType>> wide_types_;  // As given, for each column that has an open unit.

  std::optional<MisfitSurvey> survey_;
  std::unique_ptr<TypedWriter> writer_;
  std::vector<ColumnType> types_;
  bool gets_flat_rows_ = false;
  std::uint64_t file_bytes_ = 0;
  std::string gathered_;
  mutable std::mutex ready_mutex_;
  // What encode() has made, by the address of its block. It is null for a block that is to be gathered.
  mutable std::map<const char*, std::unique_ptr<RowGroupEncoder>> ready_;
  std::deque<std::future<Encoded>> encoding_;  // Last, because its threads use the rest.
};

}  // namespace saltjoin

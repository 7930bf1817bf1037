// What to do, as plain data. Each member is the command-line flag of the same name: see the manual.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace saltjoin {

namespace sql {
struct Statement;
}
struct DeclaredTable;
struct TableWrite;

enum class Quoting : std::uint8_t { kAuto, kNone, kDoubleQuote, kSingleQuote };  // The last is for inputs only.
enum class Escape : std::uint8_t { kNone, kQuoted, kAll };  // Where a backslash escapes the next byte.
enum class Dates : std::uint8_t { kAuto, kDmy, kMdy };      // The order of the parts of 05/03/2024.
enum class How : std::uint8_t { kInner, kLeft, kRight, kFull, kSemi, kAnti, kAsof, kAsofLeft };
enum class Duplicates : std::uint8_t { kAll, kFirst, kLast, kError };
enum class NullKeys : std::uint8_t { kKeep, kDrop, kMatch };
enum class Order : std::uint8_t { kInput, kKey, kAny };
enum class Compression : std::uint8_t { kNone, kGzip, kZstd, kSnappy };  // The last is not for text.
enum class FileFormat : std::uint8_t { kText, kParquet, kOrc, kArrow, kJsonLines };
enum class Device : std::uint8_t { kAuto, kGpu, kCpu };
enum class Strategy : std::uint8_t { kAuto, kBroadcast, kRepartition };

// So many rows, or so many percent of an input's rows.
struct RowLimit {
  std::uint64_t rows = 0;
  std::optional<double> percent;
};

struct InputOptions {
  std::string path;  // A file, "-", a glob or a directory.
  std::optional<char> delimiter;
  Quoting quote = Quoting::kAuto;
  std::string encoding;
  std::optional<bool> header;
  std::vector<std::string> columns;
  std::uint64_t skip = 0;
  std::vector<std::string> nulls;
  std::uint64_t max_row_size = std::uint64_t{64} << 20;
  bool skip_bad_rows = false;
  std::optional<RowLimit> max_bad_rows;
  std::string rejects;
  Duplicates duplicates = Duplicates::kAll;
  std::string unmatched;
  std::optional<RowLimit> max_unmatched;
  std::string long_delimiter;  // Instead of `delimiter`: from 2 to 8 bytes, or "spaces".
  bool skip_is_given = false;  // Then no title is guessed at, even if `skip` is 0.
  Escape escape = Escape::kNone;
  bool quoted_empty_is_text = false;
  bool trim = false;
  std::string comment;
  std::uint64_t footer = 0;
  std::optional<char> thousands;
  std::vector<std::string> filters;  // All must hold.
  std::string types;           // "id:int64,day:date": reads those text columns as these types. "text": all as text.
  bool trim_is_given = false;  // Otherwise a file with a space after every delimiter is trimmed too.
  bool pads_short_rows = false;
  bool keeps_blank_rows = false;  // Those of only delimiters, as nulls.
  bool raw_files = false;         // Reads the folder of a table format, or an unfinished one, as plain files.
  Dates dates = Dates::kAuto;
  bool duplicates_is_given = false;    // Then no warning tells that its duplicate keys have multiplied a sum.
  std::optional<std::uint64_t> as_of;  // The version of a Delta Lake table.
  bool outside_files = false;          // Its log may name files outside its folder.
  std::vector<std::string> paths;      // Unless it is empty, the input is the files of these, and `path` only names it.
  // Only `saltjoin sql` sets this, for a table that its script has declared.
  std::shared_ptr<const DeclaredTable> declared;
};

inline std::vector<std::string> paths_of(const InputOptions& input) {
  return input.paths.empty() ? std::vector{input.path} : input.paths;
}

// Joins the result so far with the next input.
struct Step {
  std::string on;  // "L=R[,L=R...]", and any conditions such as "L>=R".
  How how = How::kInner;
  std::string unmatched;  // For the rows joined so far that find no match here, as in --unmatched a-c=FILE.
  std::optional<RowLimit> max_unmatched;
};

struct KeyMatch {
  bool trim = false;
  bool nocase = false;
  bool numeric = false;
  bool unicode = false;
};

// Only `group_by`, `agg` and `having` make groups. The other members hold for any job.
struct Aggregation {
  std::string group_by;
  std::string agg;
  std::string order_by;
  std::optional<std::uint64_t> limit;
  char decimal = '.';
  bool bad_numbers_are_null = false;
  std::vector<std::string> having;  // All must hold.
};

struct OutputOptions {
  std::string path;  // Empty: standard output. Ends in '/': a directory of parts.
  bool overwrite = false;
  bool sync = false;
  bool header = true;
  std::optional<char> delimiter;
  Quoting quote = Quoting::kAuto;
  std::optional<Compression> compress;
  std::uint64_t part_size = std::uint64_t{256} << 20;
  Escape escape = Escape::kNone;
  std::optional<FileFormat> format;  // For a path whose extension names none.
  std::optional<std::string> null;   // Of --out-null.
  std::string partition_by;
  bool overwrite_partitions = false;
  std::uint64_t max_partitions = 100'000;
  // Only `saltjoin sql` sets this, for the rows that its script writes into a table.
  std::shared_ptr<const TableWrite> table;
};

// Nothing here changes the result. Zero leaves a number to the planner.
struct Execution {
  Device device = Device::kAuto;
  Strategy strategy = Strategy::kAuto;
  unsigned threads = 0;
  std::uint64_t memory = 0;
  std::uint64_t gpu_memory = 0;
  std::string temp_dir;
  std::uint32_t partitions = 0;
  std::uint32_t salts = 0;  // 1 turns salting off.
  std::uint64_t batch_size = 0;
  bool verify = false;
};

// Compares two inputs, and writes their differences.
struct Diff {
  std::string key;
  std::string ignore;
  std::optional<double> tolerance;
};

// With one input and no step this is `saltjoin aggregate` or `saltjoin select`; otherwise `saltjoin join`.
struct Job {
  std::vector<InputOptions> inputs;
  std::vector<Step> steps;  // One for each input after the first.
  KeyMatch key_match;
  NullKeys null_keys = NullKeys::kKeep;
  std::string select;
  std::string fill;
  Order order = Order::kInput;
  std::optional<std::uint64_t> max_rows;
  Aggregation aggregation;
  OutputOptions output;
  Execution execution;
  std::vector<std::string> where;  // All must hold.
  std::string distinct_on;
  std::optional<Diff> diff;  // With this, and two inputs but no step, it is `saltjoin diff`.
  bool strict = false;
  // Only `saltjoin sql` sets this. The inputs are then its tables, and it says all about rows and columns.
  std::shared_ptr<const sql::Statement> query;
};

}  // namespace saltjoin

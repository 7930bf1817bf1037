// What saltjoin-spark and its tasks tell each other. Each member travels as JSON, under the same name.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "delta/snapshot.hpp"
#include "exec/join/hot_keys.hpp"
#include "io/fs/input_file.hpp"
#include "job/declared_table.hpp"
#include "job/warnings.hpp"
#include "logical/plan.hpp"
#include "saltjoin/counters.hpp"
#include "tables/folder_tree.hpp"
#include "text/sniffer.hpp"
#include "typed/arrow_module.hpp"

namespace saltjoin::cluster {

// Holds bytes from the inputs, which need not be UTF-8. It travels as numbers that only this program reads.
template <typename Value>
struct Sealed {
  Value value;
};

// What the log of a Delta Lake table says of one file, and the bytes of its deletion vector.
struct LogEntry {
  delta::AddedFile added;
  std::string vector;
};

struct FilePortion {
  std::string path;
  std::uint64_t end = 0;
  Portion portion;
  std::string local_path;       // Where a task finds those bytes, at the same offsets.
  std::string folders;          // As in InputFile.
  std::vector<Extent> extents;  // Unless it is empty, a task needs only these bytes.
  Sealed<LogEntry> logged;
};

// What one task reads: whole files, or portions of them.
using Share = std::vector<FilePortion>;

// What the driver has found at an input's path.
struct Listing {
  std::string root;  // The full path.
  std::vector<FilePortion> files;
  std::vector<std::string> folders;  // As in Matches.
  std::vector<FilePortion> log;      // The files below its `_delta_log`.
};

// The output of a statement that writes a table. Its members are those of OutputOptions.
struct TableOutput {
  std::string path;
  bool header = false;
  std::optional<FileFormat> format;
  std::optional<Compression> compress;
  std::string partition_by;
  TableWrite write;
};

// See script_state.hpp.
struct ScriptState {
  struct Table {
    DeclaredTable declared;
    bool awaits_model = false;
  };

  std::optional<std::string> file_text;          // Of -f.
  std::map<std::string, FolderEntries> folders;  // Those of the warehouse, as they were before the script.
  std::string scratch_name;                      // Of the warehouse's folder for the tables that end with the script.
  std::string scratch_folder;                    // Its path, if there is such a table.
  std::vector<Table> tables;
  std::optional<TableOutput> output;  // Of the job at hand.
  std::int64_t present = 0;           // When its turn came, in microseconds since 1970.
};

// The types that a column of text may get in a typed output.
struct Refit {
  std::uint32_t column = 0;  // Its id in the plan.
  FittingTypes types;
};

// What the driver knows before a job is planned.
struct Survey {
  std::string output;  // Its full path. Empty for standard output.
  bool output_exists = false;
  std::uint64_t split_bytes = 0;
  std::uint64_t broadcast_bytes = 0;
  std::uint32_t cores = 1;
  // For a job that starts again, as one machine's does.
  std::set<std::uint32_t> late_keys;  // The inputs of JSON Lines in which a task has met a new key.
  std::vector<Refit> misfits;         // From all tasks that have met a value that did not fit its type.
};

// Where some tasks of a stage get their rows.
struct Feed {
  enum class Kind : std::uint8_t {
    kTable,    // There is a task for each share of the input `source`.
    kShuffle,  // There is one for each partition of the stage `source`.
    kValues,   // There is one, and it reads nothing.
  };

  Kind kind = Kind::kValues;
  std::uint32_t source = 0;
  std::uint32_t fragment = 0;               // The one that those tasks run.
  std::vector<std::uint32_t> union_inputs;  // Which input of each union they run, from the lowest union up.
  std::vector<std::uint32_t> broadcasts;    // The stages whose rows each of them gets whole.
  std::vector<std::uint32_t> counted;       // Those of them that this feed's first task counts, for all tasks.
};

// Tasks that run side by side, and send their rows to the same place. The last stage writes the result.
struct PlannedStage {
  std::vector<Feed> feeds;
  std::uint32_t partitions = 0;  // 0: its rows are broadcast, or written.
  bool may_salt = false;
  bool makes_pairs = true;
  // If not 0, a limit keeps only so many of its rows, in the order of its tasks. A fault after those does not count.
  std::uint64_t enough_rows = 0;

  // The driver fills these in as the job runs.
  Sealed<std::vector<SaltedKey>> hot_keys;
  std::vector<std::uint32_t> scales;  // The greatest of all its reports, if it sends partial totals.
};

// What the optimiser knows of a whole input, of which a task sees only its share. See SourceInfo.
struct TableSize {
  std::uint64_t bytes = 0;
  std::int64_t rows = -1;  // Negative if that is unknown.
  std::map<std::uint32_t, NumberRange> ranges;
};

// How the result takes its place.
enum class Publishing : std::uint8_t {
  kPrint,              // It goes to standard output.
  kReplace,            // It is the whole directory.
  kReplacePartitions,  // The partitions that it does not write stay.
  kAdd,                // All that is there stays.
};

// What the driver has settled for all tasks. Each task makes the job's plan anew from this, and cuts it alike.
struct Stages {
  std::string version;
  Sealed<std::vector<SniffedFormat>> shapes;  // That of a typed input has only a schema.
  Sealed<std::vector<TableSize>> sizes;
  std::vector<std::uint64_t> files;     // How many each input has.
  std::vector<delta::Metadata> tables;  // For each input. It has no schema unless that is a Delta Lake table.
  std::vector<Refit> refits;
  std::uint32_t partitions = 1;  // Of a shuffle.
  std::uint64_t broadcast_bytes = 0;
  Publishing publishing = Publishing::kReplace;
  bool names_partitions = false;  // The job names in full each one that it writes.

  std::vector<PlannedStage> stages;
  std::string fingerprint;  // Of the fragments, by which a task knows that it has made the same.
  std::string extension;
  std::vector<std::string> warnings;

  [[nodiscard]] std::vector<FileFormat> formats() const {
    std::vector<FileFormat> formats;
    for (const SniffedFormat& shape : shapes.value) formats.push_back(shape.schema.format);
    return formats;
  }
};

struct Planned {
  Stages plan;
  std::vector<std::vector<Share>> shares;  // For each input.
};

// One task's part of a stage.
struct Assignment {
  Stages plan;
  std::uint32_t stage = 0;
  std::uint32_t feed = 0;  // Among those of the stage.
  bool is_first = false;   // Of that feed's tasks.
  Share share;             // If the feed is a table.
  std::string directory;   // Holds a file for each channel that has brought rows.
  unsigned cores = 1;
  bool is_retry = false;              // An earlier attempt has failed, perhaps on its GPU.
  std::vector<std::uint32_t> digits;  // The greatest of all reports, for a task that writes a typed part again.

  [[nodiscard]] const Feed& own_feed() const { return plan.stages[stage].feeds[feed]; }
  [[nodiscard]] bool reads(std::uint32_t input) const {
    return own_feed().kind == Feed::Kind::kTable && own_feed().source == input;
  }
};

struct Sample {
  std::array<RowCount, 2> rows{};  // By Side.
  Sealed<std::vector<SaltedKey>> keys;
};

// Where a task cannot know a row's line, its messages say "<INPUT@POSITION>:N": N - 1 lines after that position.
struct Report {
  std::string error;  // One that any attempt would meet.
  bool ends_inside_row = false;
  bool has_late_key = false;   // The error is a key of JSON Lines that the start of the input did not show.
  std::vector<Refit> misfits;  // Or it is a value that does not fit its inferred type.
  std::uint32_t stage = 0;
  std::uint64_t lines = 0;  // Of the share's last file.
  std::uint64_t rows_sent = 0;
  Sample sample;
  std::vector<std::uint32_t> scales;
  std::vector<std::int32_t> decimals;  // Of each column of a typed part. All parts must agree.
  std::vector<std::uint32_t> digits;   // As TypedTarget gives them.

  std::string device;
  unsigned threads = 0;
  std::vector<std::uint64_t> counts;
  std::map<std::string, double> stage_seconds;
  std::vector<Warning> warnings;
  std::vector<std::string> first_bad_rows;    // For each input.
  std::vector<std::uint64_t> partition_rows;  // For each step.
};

struct Samples {
  Stages plan;
  std::uint32_t stage = 0;
  std::vector<Sample> samples;
};

// What the tasks have written.
struct Draft {
  std::string output;              // The full path of the directory that it is for.
  std::vector<std::string> parts;  // Their paths below the draft.
};

// Brings a file or a folder of the draft to its place in the output. Both paths are below those, and may be empty.
struct Move {
  std::string own;
  std::string place;
  bool replaces = false;
  std::vector<std::string> kept;  // The paths below that place of what goes from the older folder to the new one.
};

struct Ending {
  Stages plan;
  std::vector<Report> reports;
  int status = 0;
  std::string error;
  double seconds = 0;
};

struct Outcome {
  std::string error;  // A limit that only the sums exceed.
  std::vector<std::string> warnings;
  std::string summary;
  std::string report;
};

}  // namespace saltjoin::cluster

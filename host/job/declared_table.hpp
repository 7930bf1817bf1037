// A table that a script has declared, and how a statement writes it. Both are plain data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "job/column_type.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin {

// How the rows of a table are spelled in delimited text.
struct TextLayout {
  enum class Kind : std::uint8_t {
    kDetected,  // As for any other input. Only a header and a delimiter may be given.
    kHive,      // It has no quotes. An empty field is an empty text, and an empty line is a row.
    kOpenCsv,   // The same, but with quotes.
    kCsv,       // Spark's. An empty field is null.
  };

  Kind kind = Kind::kDetected;
  std::string delimiter;
  Quoting quote = Quoting::kAuto;
  Escape escape = Escape::kNone;
  std::optional<std::string> null;
  std::optional<bool> has_header;  // The first row of each file that is neither blank nor a comment.
  std::uint64_t skipped_lines = 0;
  std::uint64_t footer_lines = 0;
  std::string comment;
  std::string encoding;
  bool trims = false;
  bool needs_all_fields = false;  // Otherwise a row's missing fields are null, and its extra ones are dropped.
};

struct DeclaredTable {
  std::string name;
  std::string path;
  std::optional<FileFormat> format;  // None until its files have been looked at.
  TextLayout text;
  std::optional<Compression> compression;  // Of the files that are written.
  // A column of the kind kUntyped has whatever type its files give it. With no columns at all, the files give the names
  // too, and the partitions.
  std::vector<NamedColumn> columns;
  std::vector<NamedColumn> partitions;
  bool hides_files = false;     // Those at its path belong to a table that was dropped, so it has no rows.
  bool may_be_missing = false;  // The script writes it, so its folder need not exist yet.

  // Whether the declaration alone says which columns a text or JSON file has.
  [[nodiscard]] bool describes_text() const {
    return !columns.empty() && (format != FileFormat::kText || text.kind != TextLayout::Kind::kDetected);
  }
};

// Which of a table's older files a result replaces. It never replaces a hidden one.
struct TableWrite {
  enum class Replaces : std::uint8_t {
    kNothing,
    kWrittenPartitions,
    kAll,
  };

  Replaces replaces = Replaces::kNothing;
  bool has_typed_files = false;      // So one that is named like a text is not among its data.
  bool makes_anew = false;           // The older table may have any partition folders.
  bool replaces_only_parts = false;  // The folder is not known to be the table's, so another file there stops the job.
  std::vector<NamedColumn> columns;  // With the types that its files get. Empty if the query defines them.
  std::vector<NamedColumn> partitions;
  std::vector<std::string> named_partitions;  // Such as day=1/. Each is written even if it gets no rows.
  bool parts_have_extension = true;           // Hive's text has none.
  std::string older_file;                     // A dropped table of this name. It is removed once the new one is there.
  std::string warehouse;                      // The table must not hold it.
};

}  // namespace saltjoin

// What an input's first rows say about it: its delimiter, its header and its width.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/text/sample.hpp"
#include "job/schema.hpp"
#include "job/warnings.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin {

struct SniffedFormat {
  Dialect dialect;
  bool has_rows = false;  // A header counts.
  bool has_header = false;
  std::vector<std::string> header;  // As the first file has it.
  std::string header_file;
  std::uint64_t header_line = 0;
  WantedNames key_names;  // Those by which the header was found.
  Schema schema;
  char letter = 0;  // As in HeaderRequest.

  // What the first file seems to have above its table, if its first row is not as wide as most.
  std::uint64_t preamble_lines = 0;
  std::string preamble_hint;

  // The fields of a good row.
  [[nodiscard]] std::uint32_t row_width() const { return schema.width + (dialect.ends_in_delimiter ? 1 : 0); }
  // The delimiter, if it is one byte. Only such a one is passed on to an output.
  [[nodiscard]] std::optional<char> plain_delimiter() const {
    const bool is_plain = dialect.delimiter != kNoDelimiter && !dialect.is_aligned && dialect.long_delimiter.size == 0;
    return is_plain ? std::optional(dialect.delimiter) : std::nullopt;
  }
};

// The dialect of an input, with `guessed_delimiter` unless its options name one.
Dialect dialect_for(char guessed_delimiter, const InputOptions& options);

SniffedFormat sniff_format(const InputOptions& options, const HeaderRequest& request, const HeadOf& head_of,
                           const Warn& warn);

// The header of any file of the input, which must have the names of the first. None if the input or the file has none.
std::optional<FileHeader> find_header(Head& head, const SniffedFormat& format, const InputOptions& options,
                                      const Warn& warn);

}  // namespace saltjoin

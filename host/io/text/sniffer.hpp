// What an input's first rows say about it: its delimiter, its header and its width.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/text/head.hpp"
#include "job/schema.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin {

using Warn = std::function<void(const std::string&)>;

struct SniffedFormat {
  Dialect dialect;
  bool has_rows = false;  // A header counts.
  bool has_header = false;
  std::vector<std::string> header;  // As the first file has it.
  std::string header_file;
  Schema schema;

  // What the first file seems to have above its table, if its first row is not as wide as most.
  std::uint64_t preamble_lines = 0;
  std::string preamble_hint;
};

// The dialect of an input whose delimiter is known.
Dialect dialect_for(char delimiter, const InputOptions& options);

// `head_of(i)` gives the head of the input's ith file, or null after the last.
SniffedFormat sniff_format(const InputOptions& options, const HeaderRequest& request,
                           const std::function<Head*(std::size_t)>& head_of, const Warn& warn);

// The header of any file of the input, which must be like the first. None if the input or the file has none.
std::optional<HeadRow> find_header(Head& head, const SniffedFormat& shape, const HeaderRequest& request,
                                   const Warn& warn);

}  // namespace saltjoin

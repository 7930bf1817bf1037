#include "io/fs/extensions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "job/message.hpp"

namespace saltjoin {

bool has_extension(std::string_view path, std::string_view extension) {
  const auto same = [](unsigned char typed, char lower) { return std::tolower(typed) == lower; };
  return path.size() >= extension.size() &&
         std::ranges::equal(path.substr(path.size() - extension.size()), extension, same);
}

std::string_view without_codec_extension(std::string_view path) {
  for (const std::string_view codec : {".gz", ".zst", ".bz2", ".xz", ".lz4", ".zip", ".deflate", ".snappy"}) {
    if (has_extension(path, codec)) path.remove_suffix(codec.size());
  }
  return path;
}

std::optional<char> delimiter_of_extension(const std::string& path) {
  const std::string_view rest = without_codec_extension(path);
  if (has_extension(rest, ".csv")) return ',';
  if (has_extension(rest, ".tsv")) return '\t';
  return std::nullopt;
}

void refuse_unwritten_format(const std::string& path) {
  std::string_view rest = path;
  if (rest.ends_with('/')) rest.remove_suffix(1);
  if (has_extension(rest, ".gz") || has_extension(rest, ".zst")) rest = rest.substr(0, rest.rfind('.'));
  for (const std::string_view extension :
       {".bz2",  ".xz",   ".lzma",    ".lz4", ".lzo",   ".br",      ".snappy", ".deflate",
        ".zstd", ".gzip", ".zip",     ".7z",  ".rar",   ".tar",     ".tgz",    ".xlsx",
        ".xls",  ".ods",  ".parquet", ".orc", ".arrow", ".feather", ".avro",   ".sqlite"}) {
    if (!has_extension(rest, extension)) continue;
    fail_usage(fmt::format("{}: {} is not written; name a .csv or .tsv file, with .gz or .zst to compress it",
                           printable(path), extension));
  }
}

std::string misleading_extension_warning(const std::string& path) {
  for (const std::string_view extension : {".json", ".jsonl", ".ndjson"}) {
    if (has_extension(without_codec_extension(path), extension)) {
      return fmt::format("{}: the output is delimited text, though its name ends in {}", printable(path), extension);
    }
  }
  return "";
}

}  // namespace saltjoin

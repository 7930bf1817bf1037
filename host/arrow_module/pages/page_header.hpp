// What comes before each page of a Parquet column chunk.
#pragma once

#include <parquet/types.h>

#include <cstdint>
#include <optional>

#include "arrow_module/thrift_cursor.hpp"

namespace saltjoin {

struct PageHeader {
  enum class Kind : std::uint8_t { kData, kOther, kDictionary, kDataV2 };  // With the format's numbers.

  Kind kind = Kind::kOther;
  std::uint64_t begin = 0;  // Of the stored bytes, in the file.
  std::uint32_t stored_bytes = 0;
  std::uint32_t plain_bytes = 0;
  std::optional<std::uint32_t> checksum;
  std::uint32_t rows = 0;  // Of a column that is not nested. A dictionary counts its entries.
  std::int64_t encoding = parquet::Encoding::PLAIN;
  std::int64_t level_encoding = parquet::Encoding::RLE;
  // Only a page of version 2 has the rest. Its levels come first, and are never compressed.
  std::uint32_t repetition_bytes = 0;
  std::uint32_t definition_bytes = 0;
  bool is_compressed = true;

  [[nodiscard]] std::uint64_t end() const { return begin + stored_bytes; }
  [[nodiscard]] bool has_codes() const {
    return kind != Kind::kDictionary &&
           (encoding == parquet::Encoding::RLE_DICTIONARY || encoding == parquet::Encoding::PLAIN_DICTIONARY);
  }
};

PageHeader read_page_header(ThriftCursor& cursor);
// For a dictionary or a page of version 1, which has a checksum.
std::string page_header_bytes(const PageHeader& page);

}  // namespace saltjoin

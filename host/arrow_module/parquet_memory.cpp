#include "arrow_module/parquet_memory.hpp"

#include <algorithm>

#include "arrow_module/pages/page_header.hpp"

namespace saltjoin {

// A column holds its largest page as it is stored and again decompressed, and its dictionary, in which a short text
// takes five times what it does in its page. The decoded batches get twice as much again, since one may be a whole page
// and grows by doubling.
std::uint64_t bytes_to_decode(const File& file, const std::vector<Extent>& chunks) {
  constexpr std::uint64_t kHeaderBytes = 1024;
  constexpr std::uint64_t kBytesPerDictionaryByte = 5;
  std::uint64_t total = 0;
  for (const auto& [begin, end] : chunks) {
    ThriftCursor cursor(file, end, kHeaderBytes);
    PageHeader largest;
    for (cursor.seek(begin); cursor.position() < end;) {
      const PageHeader page = read_page_header(cursor);
      largest.plain_bytes = std::max(largest.plain_bytes, page.plain_bytes);
      largest.stored_bytes = std::max(largest.stored_bytes, page.stored_bytes);
      if (page.kind == PageHeader::Kind::kDictionary) total += kBytesPerDictionaryByte * page.plain_bytes;
      cursor.seek(page.end());
    }
    total += std::uint64_t{largest.plain_bytes} + largest.stored_bytes;
  }
  return 3 * total;
}

}  // namespace saltjoin

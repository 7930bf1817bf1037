#include "arrow_module/pages/page_header.hpp"

#include <limits>

#include "arrow_module/varint.hpp"

namespace saltjoin {
namespace {

enum HeaderField : std::uint8_t {
  kPageType = 1,
  kPlainSize,
  kStoredSize,
  kPageChecksum,
  kDataHeader,
  kDictionaryHeader = 7,
  kDataHeaderV2
};

std::uint32_t read_page_count(ThriftCursor& cursor) {
  const std::int64_t count = cursor.integer();
  if (count < 0 || count > std::numeric_limits<std::int32_t>::max()) throw_damaged("a page has a negative size");
  return static_cast<std::uint32_t>(count);
}

// A dictionary's header begins as that of a data page does.
void read_first_version(ThriftCursor& cursor, PageHeader& page) {
  enum FieldId : std::uint8_t { kValues = 1, kEncoding, kLevelEncoding };
  cursor.for_each_field([&](std::int64_t id, ThriftCursor::Wire type) {
    if (type != ThriftCursor::kI32) return false;
    switch (id) {
      case kValues: page.rows = read_page_count(cursor); return true;
      case kEncoding: page.encoding = cursor.integer(); return true;
      case kLevelEncoding: page.level_encoding = cursor.integer(); return true;
      default: return false;
    }
  });
}

void read_second_version(ThriftCursor& cursor, PageHeader& page) {
  enum FieldId : std::uint8_t { kValues = 1, kEncoding = 4, kDefinitionBytes, kRepetitionBytes, kIsCompressed };
  cursor.for_each_field([&](std::int64_t id, ThriftCursor::Wire type) {
    if (id == kIsCompressed) page.is_compressed = type != ThriftCursor::kFalse;
    if (type != ThriftCursor::kI32) return false;
    switch (id) {
      case kValues: page.rows = read_page_count(cursor); return true;
      case kEncoding: page.encoding = cursor.integer(); return true;
      case kDefinitionBytes: page.definition_bytes = read_page_count(cursor); return true;
      case kRepetitionBytes: page.repetition_bytes = read_page_count(cursor); return true;
      default: return false;
    }
  });
}

PageHeader::Kind page_kind_of(std::int64_t number) {
  const bool is_known = number >= 0 && number <= static_cast<std::int64_t>(PageHeader::Kind::kDataV2);
  return is_known ? static_cast<PageHeader::Kind>(number) : PageHeader::Kind::kOther;
}

}  // namespace

PageHeader read_page_header(ThriftCursor& cursor) {
  PageHeader page;
  int required = 0;
  cursor.for_each_field([&](std::int64_t id, ThriftCursor::Wire type) {
    if (type != (id <= kPageChecksum ? ThriftCursor::kI32 : ThriftCursor::kStruct)) return false;
    required += id >= kPageType && id <= kStoredSize ? 1 : 0;
    switch (id) {
      case kPageType: page.kind = page_kind_of(cursor.integer()); return true;
      case kPlainSize: page.plain_bytes = read_page_count(cursor); return true;
      case kStoredSize: page.stored_bytes = read_page_count(cursor); return true;
      case kPageChecksum: page.checksum = static_cast<std::uint32_t>(cursor.integer()); return true;
      case kDataHeader:
      case kDictionaryHeader: read_first_version(cursor, page); return true;
      case kDataHeaderV2: read_second_version(cursor, page); return true;
      default: return false;
    }
  });
  if (required != kStoredSize) throw_damaged("a page has no header");
  page.begin = cursor.position();
  return page;
}

// Each number is the field after the one before it.
std::string page_header_bytes(const PageHeader& page) {
  std::string bytes;
  const auto add_numbers = [&](std::initializer_list<std::int64_t> numbers) {
    for (const std::int64_t number : numbers) {
      bytes += static_cast<char>(1 << 4 | ThriftCursor::kI32);
      append_varint(bytes, zigzag(static_cast<std::uint32_t>(number)));
    }
  };
  add_numbers({static_cast<std::int64_t>(page.kind), page.plain_bytes, page.stored_bytes, page.checksum.value_or(0)});
  const bool is_data = page.kind == PageHeader::Kind::kData;
  bytes +=
      static_cast<char>(((is_data ? kDataHeader : kDictionaryHeader) - kPageChecksum) << 4 | ThriftCursor::kStruct);
  add_numbers({page.rows, page.encoding});
  if (is_data) add_numbers({page.level_encoding, page.level_encoding});
  return bytes.append(2, '\0');
}

}  // namespace saltjoin

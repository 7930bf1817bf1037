#include "arrow_module/pages/page_header.hpp"

#include <limits>

#include "arrow_module/errors.hpp"

namespace saltjoin {
namespace {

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
  enum FieldId : std::uint8_t { kType = 1, kPlainBytes, kStoredBytes, kChecksum, kData, kDictionary = 7, kDataV2 };
  PageHeader page;
  int required = 0;
  cursor.for_each_field([&](std::int64_t id, ThriftCursor::Wire type) {
    if (type != (id <= kChecksum ? ThriftCursor::kI32 : ThriftCursor::kStruct)) return false;
    required += id >= kType && id <= kStoredBytes ? 1 : 0;
    switch (id) {
      case kType: page.kind = page_kind_of(cursor.integer()); return true;
      case kPlainBytes: page.plain_bytes = read_page_count(cursor); return true;
      case kStoredBytes: page.stored_bytes = read_page_count(cursor); return true;
      case kChecksum: page.checksum = static_cast<std::uint32_t>(cursor.integer()); return true;
      case kData:
      case kDictionary: read_first_version(cursor, page); return true;
      case kDataV2: read_second_version(cursor, page); return true;
      default: return false;
    }
  });
  if (required != kStoredBytes) throw_damaged("a page has no header");
  page.begin = cursor.position();
  return page;
}

}  // namespace saltjoin

#include "arrow_module/thrift_cursor.hpp"

#include <algorithm>

#include "arrow_module/varint.hpp"

namespace saltjoin {
namespace {

constexpr std::uint64_t kLongListMark = 15;

}  // namespace

void ThriftCursor::load(std::uint64_t begin, std::uint64_t end) {
  if (begin >= end_) throw_damaged("its metadata ends too soon");
  window_begin_ = begin;
  window_.resize(std::min(end, end_) - begin);
  file_.read_at(begin, window_);
}

std::string ThriftCursor::copy(std::uint64_t begin, std::uint64_t end) const {
  std::string bytes(end - begin, '\0');
  copy_to(begin, bytes);
  return bytes;
}

void ThriftCursor::copy_to(std::uint64_t begin, std::span<char> to) const {
  if (begin >= window_begin_ && begin + to.size() <= window_begin_ + window_.size()) {
    window_.copy(to.data(), to.size(), begin - window_begin_);
  } else if (!to.empty()) {
    file_.read_at(begin, to);
  }
}

std::int64_t ThriftCursor::integer() { return static_cast<std::int64_t>(unzigzag(read_varint(*this))); }

std::uint64_t ThriftCursor::list_size() {
  const std::uint64_t size = byte() >> 4;
  return size == kLongListMark ? read_varint(*this) : size;
}

// A field holds a truth in its type, and an item in a byte.
void ThriftCursor::skip_item(Wire type, int depth) { skip(type == kTrue || type == kFalse ? kByte : type, depth + 1); }

void ThriftCursor::skip(Wire type, int depth) {
  constexpr int kMostDepth = 64;
  if (depth > kMostDepth) throw_damaged("its metadata is nested too deeply");
  switch (type) {
    case kTrue:
    case kFalse: return;
    case kByte: byte(); return;
    case kI16:
    case kI32:
    case kI64: integer(); return;
    case kDouble: position_ += 8; return;
    case kUuid: position_ += 16; return;
    case kBinary: {
      const std::uint64_t size = read_varint(*this);
      position_ += std::min(size, end_);
      return;
    }
    case kList:
    case kSet: {
      const std::uint8_t head = byte();
      for (std::uint64_t left = head >> 4 == kLongListMark ? read_varint(*this) : head >> 4; left != 0; --left) {
        if (position_ > end_) throw_damaged("its metadata ends too soon");
        skip_item(static_cast<Wire>(head & 15), depth);
      }
      return;
    }
    case kStruct: return for_each_field([](std::int64_t /*id*/, Wire /*type*/) { return false; }, depth + 1);
    default: throw_damaged("its metadata has a value of no known type");  // Parquet has no maps.
  }
}

std::string thrift_list_head(std::uint64_t structs) {
  std::string head(1, static_cast<char>(std::min(structs, kLongListMark) << 4 | ThriftCursor::kStruct));
  if (structs >= kLongListMark) append_varint(head, structs);
  return head;
}

}  // namespace saltjoin

// Walks through structs in Thrift's compact protocol, as Parquet's footers and page headers are, and holds only a
// window of them. A struct is its fields and a zero byte:
//
//   field | how much its id is above the last: 4 bits, or 0 if the id follows | type: 4 bits | value |
//   list  | count: 4 bits, or 15 if it follows | type of the items: 4 bits | items |
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "io/fs/file.hpp"

namespace saltjoin {

class ThriftCursor {
 public:
  enum Wire : std::uint8_t {
    kTrue = 1,
    kFalse,
    kByte,
    kI16,
    kI32,
    kI64,
    kDouble,
    kBinary,
    kList,
    kSet,
    kMap,
    kStruct,
    kUuid
  };

  // It reads no further than `end`. The file outlives it.
  ThriftCursor(const File& file, std::uint64_t end, std::uint64_t window_bytes)
      : file_(file), end_(end), window_bytes_(window_bytes) {}

  [[nodiscard]] std::uint64_t position() const { return position_; }
  void seek(std::uint64_t position) { position_ = position; }
  // Makes these bytes the window.
  void load(std::uint64_t begin, std::uint64_t end);
  [[nodiscard]] std::string copy(std::uint64_t begin, std::uint64_t end) const;
  void copy_to(std::uint64_t begin, std::span<char> to) const;

  std::uint8_t byte() {
    if (position_ - window_begin_ >= window_.size()) load(position_, position_ + window_bytes_);
    return static_cast<std::uint8_t>(window_[position_++ - window_begin_]);
  }
  std::int64_t integer();
  // Reads the head of a list.
  std::uint64_t list_size();
  void skip(Wire type, int depth = 0);

  // Reads a struct. `read(id, type)` reads a field's value and gives true, or leaves it to be skipped.
  template <typename Read>
  void for_each_field(Read read, int depth = 0) {
    std::int64_t id = 0;
    while (const std::uint8_t head = byte()) {
      id = head >> 4 == 0 ? static_cast<std::int16_t>(integer()) : id + (head >> 4);
      if (const auto type = static_cast<Wire>(head & 15); !read(id, type)) skip(type, depth);
    }
  }

 private:
  void skip_item(Wire type, int depth);

  const File& file_;
  std::uint64_t end_;
  std::uint64_t window_bytes_;
  std::uint64_t position_ = 0;
  std::uint64_t window_begin_ = 0;
  std::string window_;
};

// The head of a list of so many structs.
std::string thrift_list_head(std::uint64_t structs);

}  // namespace saltjoin

// One page of a flat Parquet column. It is read and decoded at most once, and only if something asks for its rows. Any
// row is then one step away, since all have the same width, a null too.
#pragma once

#include <arrow/buffer.h>
#include <arrow/util/type_fwd.h>

#include <atomic>
#include <memory>
#include <mutex>

#include "arrow_module/batches.hpp"
#include "arrow_module/pages/page_header.hpp"

namespace saltjoin {

// What all pages of a column chunk share.
struct PageFormat {
  FileLabel label;
  std::shared_ptr<const File> file;
  std::shared_ptr<LimitedPool> pool;
  arrow::Compression::type codec = arrow::Compression::UNCOMPRESSED;
  bool is_always_compressed = false;  // Whatever a page's header says.
  bool is_nullable = false;
  std::uint32_t stored_width = 0;  // 0 for texts, each of which has its size before it.
  bool is_big_endian = false;
  bool is_decimal = false;

  [[nodiscard]] bool has_texts() const { return stored_width == 0; }
  // Of a decoded value.
  [[nodiscard]] std::uint32_t width() const { return stored_width == 4 && !is_big_endian ? 4 : 8; }
};

// Many threads may use it at once.
class Page {
 public:
  // The decoded value of a text.
  struct TextPlace {
    std::uint32_t start;
    std::uint32_t size;
  };
  struct Rows {
    const std::uint8_t* are_valid = nullptr;  // Null if all rows are.
    const std::uint32_t* codes = nullptr;     // If set, they index `values`, which are the dictionary's.
    const char* values = nullptr;             // A null's is zero. A dictionary has one more for that.
    const char* texts = nullptr;
  };

  // The dictionary is null unless the page has codes.
  Page(std::shared_ptr<const PageFormat> format, const PageHeader& header, std::shared_ptr<Page> dictionary)
      : format_(std::move(format)), header_(header), dictionary_(std::move(dictionary)) {}

  [[nodiscard]] const PageHeader& header() const { return header_; }
  [[nodiscard]] const PageFormat& format() const { return *format_; }
  [[nodiscard]] Page* dictionary() const { return dictionary_.get(); }
  // What its rows take beside its bytes.
  [[nodiscard]] std::uint64_t row_bytes() const;

  // Reads its bytes now, and takes all the memory that decoding them will need.
  void load(const ThriftCursor& cursor);
  const Rows& rows() {
    if (!is_decoded_.load(std::memory_order_acquire)) decode_once();
    return rows_;
  }

 private:
  [[nodiscard]] bool has_levels() const {
    return format_->is_nullable && header_.kind != PageHeader::Kind::kDictionary;
  }
  [[nodiscard]] bool is_compressed() const;
  [[nodiscard]] std::uint64_t decoded_value_bytes() const;
  [[nodiscard]] std::unique_ptr<arrow::Buffer> allocate(std::uint64_t bytes) const;
  void read_bytes(const ThriftCursor& cursor);
  void decode_once();
  std::string_view inflate();
  std::uint32_t read_levels(std::string_view& bytes);
  void read_codes(std::string_view bytes, std::uint32_t count);
  void read_texts(std::string_view bytes, std::uint32_t count);
  void read_numbers(std::string_view bytes, std::uint32_t count);
  template <typename T>
  void spread(const char* values, std::uint32_t count, T for_null);

  std::shared_ptr<const PageFormat> format_;
  PageHeader header_;
  std::shared_ptr<Page> dictionary_;
  std::mutex mutex_;
  std::atomic<bool> is_decoded_ = false;
  std::unique_ptr<arrow::Buffer> stored_;
  std::unique_ptr<arrow::Buffer> inflated_;
  std::unique_ptr<arrow::Buffer> decoded_;  // The codes or the values, and then `are_valid`.
  Rows rows_;
};

}  // namespace saltjoin

// Makes Arrow's arrays of flat rows, which mostly means joining their pieces.
#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/util/bit_util.h>

#include <algorithm>
#include <limits>

#include "arrow_module/arrays.hpp"
#include "arrow_module/errors.hpp"

namespace saltjoin {
namespace {

class PieceJoiner {
 public:
  PieceJoiner(const std::shared_ptr<arrow::DataType>& type, std::span<const FlatColumn> pieces, arrow::MemoryPool* pool)
      : pieces_(pieces), pool_(pool), data_(arrow::ArrayData::Make(type, 0, {nullptr}, 0)) {
    for (const FlatColumn& piece : pieces) data_->length += piece.rows;
    add_validity();
    if (arrow::is_large_binary_like(type->id())) {
      add_texts<std::int64_t>();
    } else {
      arrow::is_binary_like(type->id()) ? add_texts<std::int32_t>() : add_numbers(type->byte_width());
    }
  }

  [[nodiscard]] const std::shared_ptr<arrow::ArrayData>& data() const { return data_; }

 private:
  template <typename T>
  T* add_buffer(std::int64_t count) {
    return data_->buffers.emplace_back(take(arrow::AllocateBuffer(count * sizeof(T), pool_)))->mutable_data_as<T>();
  }

  void add_validity() {
    if (std::ranges::count(pieces_, nullptr, &FlatColumn::are_valid) == std::ssize(pieces_)) return;
    data_->buffers[0] = take(arrow::AllocateEmptyBitmap(data_->length, pool_));
    std::uint8_t* const bits = data_->buffers[0]->mutable_data();
    arrow::bit_util::SetBitsTo(bits, 0, data_->length, true);
    std::int64_t nulls = 0;
    for (std::int64_t first = 0; const FlatColumn& piece : pieces_) {
      const std::span are_valid(piece.are_valid, piece.are_valid == nullptr ? 0 : piece.rows);
      for (auto null = are_valid.begin(); (null = std::find(null, are_valid.end(), 0)) != are_valid.end();
           ++null, ++nulls)
        arrow::bit_util::ClearBit(bits, first + (null - are_valid.begin()));
      first += piece.rows;
    }
    data_->null_count = nulls;
  }

  // Only decimals come narrower than they are.
  void add_numbers(std::size_t width) {
    char* to = add_buffer<char>(data_->length * static_cast<std::int64_t>(width));
    for (const FlatColumn& piece : pieces_) {
      if (piece.width == width) {
        to = std::copy_n(piece.values, piece.rows * width, to);
        continue;
      }
      for (std::size_t row = 0; row < piece.rows; ++row, to += width) store_unaligned(to, number_in(piece, row));
    }
  }

  template <typename Offset>
  void add_texts() {
    std::int64_t bytes = 0;
    for (const FlatColumn& piece : pieces_) bytes += piece.ends[piece.rows - 1];
    if (bytes > std::numeric_limits<Offset>::max()) check(arrow::Status::Invalid("a batch has over 2G of text"));
    auto* offsets = add_buffer<Offset>(data_->length + 1);
    char* const texts = add_buffer<char>(bytes);
    *offsets = 0;
    for (const FlatColumn& piece : pieces_) {
      const Offset start = *offsets;
      std::copy_n(piece.values, piece.ends[piece.rows - 1], texts + start);
      for (const std::uint32_t end : std::span(piece.ends, piece.rows)) *++offsets = start + static_cast<Offset>(end);
    }
  }

  std::span<const FlatColumn> pieces_;
  arrow::MemoryPool* pool_;
  std::shared_ptr<arrow::ArrayData> data_;
};

}  // namespace

std::shared_ptr<arrow::RecordBatch> batch_of(const std::shared_ptr<arrow::Schema>& schema, const FlatColumns& columns,
                                             arrow::MemoryPool* pool) {
  arrow::ArrayDataVector arrays;
  for (int column = 0; column < schema->num_fields(); ++column)
    arrays.push_back(PieceJoiner(schema->field(column)->type(), columns[column], pool).data());
  const std::int64_t rows = arrays[0]->length;
  return arrow::RecordBatch::Make(schema, rows, std::move(arrays));
}

}  // namespace saltjoin

#include "arrow_module/streams.hpp"

#include <arrow/buffer.h>
#include <arrow/util/future.h>

#include <algorithm>

#include "arrow_module/errors.hpp"

namespace saltjoin {
namespace {

class ArrowInput final : public arrow::io::RandomAccessFile {
 public:
  ArrowInput(std::shared_ptr<const File> file, arrow::MemoryPool* pool)
      : file_(std::move(file)), size_(static_cast<std::int64_t>(file_->size().value_or(0))), pool_(pool) {}

  using RandomAccessFile::ReadAt;
  arrow::Result<std::int64_t> ReadAt(std::int64_t position, std::int64_t size, void* to) override {
    if (position < 0 || position > size_ || size < 0) return arrow::Status::Invalid("it points beyond its end");
    size = std::min(size, size_ - position);
    try {
      if (size != 0) file_->read_at(position, {static_cast<char*>(to), static_cast<std::size_t>(size)});
    } catch (const Error& error) {
      return status_of_current_error(error);
    }
    return size;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(std::int64_t position, std::int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer,
                          arrow::AllocateBuffer(std::clamp<std::int64_t>(size, 0, size_), pool_));
    ARROW_ASSIGN_OR_RAISE(size, ReadAt(position, buffer->size(), buffer->mutable_data()));
    return arrow::SliceBuffer(std::move(buffer), 0, size);
  }

  // On one of Arrow's own threads, a buffer could outlive its pool.
  using Pending = arrow::Future<std::shared_ptr<arrow::Buffer>>;
  Pending ReadAsync(const arrow::io::IOContext& /*context*/, std::int64_t position, std::int64_t size,
                    bool may_be_short) override {
    return Pending::MakeFinished(ReadAt(position, size, may_be_short));
  }
  Pending ReadAsync(const arrow::io::IOContext& context, std::int64_t position, std::int64_t size) override {
    return ReadAsync(context, position, size, true);
  }

  arrow::Result<std::int64_t> Read(std::int64_t size, void* to) override { return ReadAt(advance(size), size, to); }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override { return ReadAt(advance(size), size); }
  arrow::Status Seek(std::int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Result<std::int64_t> GetSize() override { return size_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }

 private:
  std::int64_t advance(std::int64_t size) {
    return std::exchange(position_, position_ + std::min(size, size_ - position_));
  }

  std::shared_ptr<const File> file_;
  std::int64_t size_;
  arrow::MemoryPool* pool_;
  std::int64_t position_ = 0;
};

}  // namespace

std::shared_ptr<arrow::io::RandomAccessFile> arrow_input(std::shared_ptr<const File> file, arrow::MemoryPool* pool) {
  return std::make_shared<ArrowInput>(std::move(file), pool);
}

arrow::Status ArrowOutput::Write(const void* data, std::int64_t size) {
  position_ += size;
  try {
    if (take_) take_({static_cast<const char*>(data), static_cast<std::size_t>(size)});
  } catch (const Error& error) {
    return status_of_current_error(error);
  }
  return arrow::Status::OK();
}

}  // namespace saltjoin

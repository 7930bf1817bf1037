// Lets Arrow read an input's file, and write to an output, wherever they lie.
#pragma once

#include <arrow/io/interfaces.h>

#include <functional>
#include <memory>
#include <string_view>

#include "io/fs/file.hpp"

namespace saltjoin {

std::shared_ptr<arrow::io::RandomAccessFile> arrow_input(std::shared_ptr<const File> file, arrow::MemoryPool* pool);

class ArrowOutput final : public arrow::io::OutputStream {
 public:
  using Take = std::function<void(std::string_view)>;

  // Passes what follows to `take`, as if it began at that position of the file. Without one, bytes are dropped.
  void connect(Take take, std::int64_t position) {
    take_ = std::move(take);
    position_ = position;
  }

  arrow::Status Write(const void* data, std::int64_t size) override;
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }

 private:
  Take take_;
  std::int64_t position_ = 0;
};

}  // namespace saltjoin

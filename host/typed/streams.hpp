// Inputs and a result that are shared with another library of this process, through Arrow's C data interface. Only the
// Python module has them. No Arrow C++ object crosses, so that library may have any version of Arrow, or none.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "typed/arrow_module.hpp"

struct ArrowArray;
struct ArrowSchema;

namespace saltjoin {

// All of it is one row group. It can be read only once, unless it has been held to its end or spooled.
class InputStream : public TypedFile {
 public:
  // Keeps the next batch in memory, without a copy. False at the end.
  virtual bool hold_next_batch() = 0;
  // Copies the stream to a temporary file.
  virtual void spool(const std::string& temp_dir, const ReadState& state) = 0;
  [[nodiscard]] virtual bool can_read_twice() const = 0;
};

// One thread at a time calls it.
class ResultStream {
 public:
  using ExportSchema = std::function<void(ArrowSchema&)>;

  virtual ~ResultStream() = default;
  // Comes once, before the first batch or at the end of an empty result. The function outlives the job.
  virtual void begin(ExportSchema export_schema) = 0;
  [[nodiscard]] virtual bool has_begun() const = 0;
  // Takes the batch over, even if it throws. It waits while the reader lags behind.
  virtual void add(const ArrowArray& batch, std::uint64_t bytes) = 0;
};

struct Streams {
  std::map<std::size_t, std::shared_ptr<InputStream>> inputs;  // By number. Their paths only name them in messages.
  ResultStream* result = nullptr;                              // The job's output is then Arrow, and has no path.
};

}  // namespace saltjoin

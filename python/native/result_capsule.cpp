// The consumer calls these functions on any thread, with or without the GIL.
#include "result_capsule.hpp"

#include <cerrno>

namespace saltjoin::python {
namespace {

namespace nb = nanobind;

struct OpenResult {
  BackgroundJob& job;
  nb::object reader;
  std::string last_error;
};

OpenResult& result_of(ArrowArrayStream* stream) { return *static_cast<OpenResult*>(stream->private_data); }

int get_schema(ArrowArrayStream* stream, ArrowSchema* schema) {
  try {
    result_of(stream).job.export_schema(*schema);
    return 0;
  } catch (const std::exception& error) {
    result_of(stream).last_error = error.what();
    return EIO;
  }
}

int get_next(ArrowArrayStream* stream, ArrowArray* batch) {
  OpenResult& result = result_of(stream);
  const nb::gil_scoped_acquire locked;
  try {
    result.reader.attr("wait_for_batch")();
    *batch = result.job.take_batch();
    return 0;
  } catch (const nb::python_error& error) {
    const bool is_interrupted = error.matches(PyExc_KeyboardInterrupt);
    result.last_error = is_interrupted ? "interrupted" : nb::str(error.value()).c_str();
    // Only a text passes through the consumer, so Ctrl-C is raised again once Python has control.
    if (is_interrupted) {
      if (!nb::steal(PyObject_CallMethod(result.reader.ptr(), "interrupt", nullptr)).is_valid()) PyErr_Clear();
      PyErr_SetInterrupt();
    }
    return EIO;
  }
}

const char* get_last_error(ArrowArrayStream* stream) { return result_of(stream).last_error.c_str(); }

void release(ArrowArrayStream* stream) {
  stream->release = nullptr;
  if (Py_IsInitialized() == 0) return;  // The job was stopped when the interpreter began to end.
  const nb::gil_scoped_acquire locked;
  delete &result_of(stream);
}

void destroy_capsule(void* pointer) noexcept {
  const std::unique_ptr<ArrowArrayStream> stream(static_cast<ArrowArrayStream*>(pointer));
  if (stream->release != nullptr) stream->release(stream.get());
}

}  // namespace

nb::capsule result_capsule(BackgroundJob& job, nb::object reader) {
  auto* const result = new OpenResult{job, std::move(reader), {}};
  return {new ArrowArrayStream{get_schema, get_next, get_last_error, release, result}, kStreamCapsule, destroy_capsule};
}

}  // namespace saltjoin::python

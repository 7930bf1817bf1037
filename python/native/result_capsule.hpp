// A job's result as an ArrowArrayStream in a capsule, which is what __arrow_c_stream__ returns.
#pragma once

#include <nanobind/nanobind.h>

#include "background_job.hpp"

namespace saltjoin::python {

inline constexpr const char* kStreamCapsule = "arrow_array_stream";

// `reader` is a _Reader of ../saltjoin/_result.py, which keeps the job alive and does the waiting.
nanobind::capsule result_capsule(BackgroundJob& job, nanobind::object reader);

}  // namespace saltjoin::python

// The first rows of a result as text, read from its Arrow batches without taking them.
#pragma once

#include <arrow/c/abi.h>

#include <span>

#include "report/table.hpp"
#include "typed/streams.hpp"

namespace saltjoin::python {

// The batches are only borrowed. It leaves the count of all rows to the caller.
Excerpt preview_of(const ResultStream::ExportSchema& export_schema, std::span<const ArrowArray* const> batches,
                   std::size_t most_rows);

}  // namespace saltjoin::python

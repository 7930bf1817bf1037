#include "preview.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "typed/stored.hpp"

namespace saltjoin::python {
namespace {

// A stream of the batches whose release frees nothing.
struct Borrowed {
  const ResultStream::ExportSchema& export_schema;
  std::span<const ArrowArray* const> batches;

  static Borrowed& of(ArrowArrayStream* stream) { return *static_cast<Borrowed*>(stream->private_data); }

  static int get_schema(ArrowArrayStream* stream, ArrowSchema* schema) {
    of(stream).export_schema(*schema);
    return 0;
  }

  static int get_next(ArrowArrayStream* stream, ArrowArray* batch) {
    std::span<const ArrowArray* const>& left = of(stream).batches;
    *batch = {};
    if (left.empty()) return 0;
    *batch = *left[0];
    batch->release = [](ArrowArray* own) { own->release = nullptr; };
    left = left.subspan(1);
    return 0;
  }

  ArrowArrayStream stream() {
    return {get_schema, get_next, [](ArrowArrayStream* /*own*/) { return ""; },
            [](ArrowArrayStream* own) { own->release = nullptr; }, this};
  }
};

void add_rows(const TypedBatch& batch, std::size_t count, Excerpt& excerpt) {
  constexpr std::size_t kArenaBytes = 64 << 10;
  const std::size_t first = excerpt.first_rows.size();
  excerpt.first_rows.resize(first + count);
  for (std::size_t column = 0; column < excerpt.columns.size(); ++column) {
    Arena arena(allocate_host, kArenaBytes);
    std::vector<Cell> cells(count);
    batch.make_cells(column, 0, cells, arena);
    try {
      stored_to_texts(excerpt.columns[column].type, cells, '.', arena);
    } catch (const CastError&) {
      std::ranges::fill(cells, cell_in(arena, "?"));  // Some values, such as a time after 24:00, have no text.
    }
    for (std::size_t row = 0; row < count; ++row) {
      excerpt.first_rows[first + row].push_back(is_null(cells[row]) ? std::nullopt
                                                                    : std::optional(excerpt_of(text_of(cells[row]))));
    }
  }
}

}  // namespace

Excerpt preview_of(const ResultStream::ExportSchema& export_schema, std::span<const ArrowArray* const> batches,
                   std::size_t most_rows) {
  constexpr std::size_t kBatchBytes = 64 << 10;
  const std::string name = "the result";
  Borrowed borrowed{export_schema, batches};
  ArrowArrayStream stream = borrowed.stream();
  const std::unique_ptr<InputStream> rows = arrow_module(name, FileFormat::kArrow).open(stream, name);
  Excerpt excerpt{rows->columns};
  std::vector<std::size_t> all(excerpt.columns.size());
  std::iota(all.begin(), all.end(), 0);
  const std::unique_ptr<BatchReader> reader =
      rows->read(0, all, {kBatchBytes, std::numeric_limits<std::uint64_t>::max()});
  while (excerpt.first_rows.size() < most_rows) {
    const std::unique_ptr<TypedBatch> batch = reader->next();
    if (batch == nullptr) break;
    add_rows(*batch, std::min<std::size_t>(batch->rows, most_rows - excerpt.first_rows.size()), excerpt);
  }
  return excerpt;
}

}  // namespace saltjoin::python

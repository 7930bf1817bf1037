// Views to cells. The buffers of all columns are gathered in pinned memory and sent in one copy, and one kernel makes
// the cells. Texts are sent as their bytes, the offsets of those, and a byte of flags each.
#include <cstring>
#include <vector>

#include "cuda/algorithms.hpp"
#include "cuda/cells.hpp"
#include "cuda/stages.hpp"

namespace saltjoin::gpu {
namespace {

using ViewLayout = ColumnView::Layout;

// A column on the device. The view has no cells: its texts or its dictionary are beside it.
struct SentColumn {
  ColumnView view;
  TextsView texts;
  const std::uint8_t* text_flags;
  char* space;  // For the bytes of cells that the kernel makes.

  [[nodiscard]] SJ_DEVICE Cell cell(std::uint32_t row) const {
    if (view.layout != ViewLayout::kCells && view.layout != ViewLayout::kCodes) return cell_of_view(view, row, space);
    const std::uint32_t at = view.layout == ViewLayout::kCodes ? view.words[row] : row;
    const bool is_valid = view.are_valid == nullptr || view.are_valid[row] != 0;
    return is_valid ? Cell{texts[at].data, texts[at].size, text_flags[at]} : Cell{space, 0, kNull};
  }
};

std::span<const Cell> texts_of(const ColumnView& view, std::uint32_t count) {
  return {view.cells, view.layout == ViewLayout::kCells ? count : view.layout == ViewLayout::kCodes ? view.entries : 0};
}

// Lays arrays out end to end in host memory, and tells where each will lie on the device. Without memory it only
// counts.
class Parcel {
 public:
  Parcel() = default;
  Parcel(char* on_host, char* on_device) : on_host_(on_host), on_device_(on_device) {}

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  template <typename T>
  const T* add(const T* values, std::size_t count) {
    if (values == nullptr) return nullptr;
    return add_filled<T>(count, [&](T* to) { std::memcpy(to, values, count * sizeof(T)); });
  }

  SentColumn add(ColumnView view, std::uint32_t count) {
    const std::span<const Cell> texts = texts_of(view, count);
    view.cells = nullptr;
    view.units = add(view.units, count);
    view.words = add(view.words, count);
    view.are_valid = add(view.are_valid, count);
    if (texts.empty()) return {view};
    std::uint64_t text_bytes = 0;
    for (const Cell text : texts) text_bytes += text.size;
    check_record_size(text_bytes);
    const char* const bytes = add_filled<char>(text_bytes, [&](char* to) {
      for (const Cell text : texts) to = copy_cell(to, text);
    });
    const auto* const starts = add_filled<std::uint32_t>(texts.size() + 1, [&](std::uint32_t* to) {
      for (*to = 0; const Cell text : texts) to[1] = to[0] + text.size, ++to;
    });
    const auto* const flags = add_filled<std::uint8_t>(texts.size(), [&](std::uint8_t* to) {
      for (const Cell text : texts) *to++ = static_cast<std::uint8_t>(text.flags);
    });
    return {view, {bytes, starts, static_cast<std::uint32_t>(texts.size())}, flags};
  }

 private:
  template <typename T, typename Fill>
  const T* add_filled(std::size_t count, Fill fill) {
    const std::size_t start =
        std::exchange(bytes_, bytes_ + divide_up(count * sizeof(T), sizeof(Vector)) * sizeof(Vector));
    if (on_host_ == nullptr) return nullptr;
    fill(reinterpret_cast<T*>(on_host_ + start));
    return reinterpret_cast<const T*>(on_device_ + start);
  }

  char* on_host_ = nullptr;
  char* on_device_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace

Batch cells_of(Work work, std::span<const ColumnView> views, std::uint32_t count) {
  std::vector<SentColumn> columns(views.size());
  Parcel measured;
  for (const ColumnView& view : views) measured.add(view, count);
  measured.add(columns.data(), columns.size());

  char* const on_device = work.take<char>(measured.bytes()).data();
  char* const on_host = work.staging_memory(measured.bytes());
  Parcel parcel(on_host, on_device);
  for (std::size_t column = 0; column < views.size(); ++column) {
    columns[column] = parcel.add(views[column], count);
    columns[column].space = work.take<char>(std::size_t{count} * cell_bytes(views[column].layout)).data();
  }
  const Span<const SentColumn> sent(parcel.add(columns.data(), columns.size()), columns.size());
  work.stream().copy(on_device, on_host, parcel.bytes());

  const NewRows cells(work, count, static_cast<std::uint32_t>(views.size()));
  for_each(work, count, [=] SJ_DEVICE(std::uint32_t row) {
    for (std::uint32_t column = 0; column < sent.size(); ++column) cells.at(row, column) = sent[column].cell(row);
  });
  return cells.rows();
}

}  // namespace saltjoin::gpu

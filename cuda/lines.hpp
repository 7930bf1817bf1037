// A text's lines, and the row that would start on each. Any line can be split without looking at those before it.
#pragma once

#include "cuda/algorithms.hpp"

namespace saltjoin::gpu {

constexpr std::uint32_t kMaskBytes = 64;  // A mask has a bit for each of this many bytes of text.

// A finder for RowSplitter that uses the bit masks to jump from one structural byte to the next.
struct MaskFinder {
  Span<const std::uint64_t> stops;
  std::uint32_t size;

  SJ_DEVICE std::uint32_t operator()(std::uint32_t at) const {
    for (; at < size; at = (at / kMaskBytes + 1) * kMaskBytes) {
      const std::uint64_t ahead = stops[at / kMaskBytes] >> at % kMaskBytes;
      if (ahead != 0) return lesser(at + lowest_bit(ahead), size);
    }
    return size;
  }
};

struct Lines {
  Text text;
  Dialect dialect;
  Span<const std::uint64_t> stops;
  Span<const std::uint32_t> starts;  // Then the text's size.
  // For each line, how far RowSplitter::split() may skip. While this is empty, no row reads past its line.
  Span<const std::uint32_t> quoted_until;

  [[nodiscard]] SJ_HOST_DEVICE std::uint32_t count() const { return static_cast<std::uint32_t>(starts.size() - 1); }

  // A splitter that sees the text up to `size`.
  [[nodiscard]] SJ_DEVICE RowSplitter<MaskFinder> splitter(std::uint32_t size, bool ends_file) const {
    return {{text.data, size, ends_file}, dialect, {stops, size}};
  }

  // A row that may not read past its line is kIncomplete if it would.
  template <typename OnField>
  [[nodiscard]] SJ_DEVICE Split split(std::uint32_t line, OnField on_field) const {
    const std::uint32_t size = quoted_until.empty() ? starts[line + 1] : text.size;
    RowSplitter<MaskFinder> rows = splitter(size, text.ends_file && size == text.size);
    // Skipping tells cheaply whether the row ends at all. If it does, it is read again for its fields.
    for (std::uint32_t until = quoted_until.empty() ? 0 : quoted_until[line];; until = 0) {
      const Split row = rows.split(starts[line], on_field, until);
      if (row.lines == 1 || until == 0) return row;
    }
  }
};

// The text is on the device, aligned to kMaskBytes, and not empty.
Lines find_lines(Work work, Text text, Dialect dialect, std::array<char, 2> other_delimiters);

// For a text in which some line ends inside quotes. Sets `quoted_until`, and gives a word for each line that is 1 if
// a reader who starts at the top starts a row there.
Span<const std::uint32_t> follow_quotes(Work work, Lines& lines);

}  // namespace saltjoin::gpu

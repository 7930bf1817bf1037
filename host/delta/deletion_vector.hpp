// Decodes the deletion vectors of Delta Lake. Each is the set of a data file's deleted rows, as Roaring bitmaps. All
// numbers are little-endian:
//
//   vector   | 1681511377: 4 bytes | count: 8 bytes | for each: a row number's upper 4 bytes, and a bitmap |
//   bitmap   | cookie | which containers hold runs | for each container: 2 more bytes of a row number, and its
//              rows less one | offsets | containers |
//
// A container has the lowest 2 bytes of its row numbers: as a sorted array, as 65,536 bits, or as runs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "typed/row_ranges.hpp"

namespace saltjoin::delta {

// None if the bytes are no deletion vector.
std::optional<RowRanges> decode_deletion_vector(std::string_view bytes);

// Z85 writes each four bytes as five letters. None if the text is not of that form.
std::optional<std::string> decode_z85(std::string_view text);

}  // namespace saltjoin::delta

// Searching, cutting and padding texts, as Spark's functions do it. Positions and lengths count characters.
#pragma once

#include "row/text/characters.hpp"

namespace saltjoin {

SJ_HOST_DEVICE inline Cell bytes_between(Cell text, std::uint32_t begin, std::uint32_t end) {
  return {text.data + begin, end - begin, 0};
}

// The first offset from `at` on where the part occurs, or else the text's size. The part is not empty.
SJ_HOST_DEVICE inline std::uint32_t find_bytes(Cell text, std::uint32_t at, Cell part) {
  while (at < text.size && (text.data[at] != part.data[0] || !occurs_at(text, at, part))) ++at;
  return at;
}

// The position of the part, counted from 1, if it occurs at position `from` or later. Otherwise it is 0.
SJ_HOST_DEVICE inline std::int64_t locate(Cell text, Cell part, std::int64_t from) {
  if (from < 1 || part.size == 0) return from < 1 ? 0 : 1;
  const std::uint32_t found = find_bytes(text, skip_characters(text, 0, from - 1), part);
  return found == text.size ? 0 : std::int64_t{count_characters(bytes_between(text, 0, found))} + 1;
}

// The piece of that number, which counts from 1, or from -1 at the end. It is empty if there are fewer.
SJ_HOST_DEVICE inline Cell split_part(Cell text, Cell delimiter, std::int64_t number) {
  const auto end_of_piece = [&](std::uint32_t begin) {
    return delimiter.size == 0 ? text.size : find_bytes(text, begin, delimiter);
  };
  if (number < 0) {
    number += 2;
    for (std::uint32_t end = end_of_piece(0); end != text.size; end = end_of_piece(end + delimiter.size)) ++number;
  }
  for (std::uint32_t begin = 0; number >= 1; --number) {
    const std::uint32_t end = end_of_piece(begin);
    if (number == 1) return bytes_between(text, begin, end);
    if (end == text.size) break;
    begin = end + delimiter.size;
  }
  return bytes_between(text, 0, 0);
}

// All before the delimiter of that number, or all after it if the number counts from the end. Delimiters may overlap.
SJ_HOST_DEVICE inline Cell substring_index(Cell text, Cell delimiter, std::int64_t number) {
  if (delimiter.size == 0 || number == 0) return bytes_between(text, 0, 0);
  for (std::uint32_t step = 0; step < text.size; ++step) {
    const std::uint32_t at = number > 0 ? step : text.size - 1 - step;
    if (!occurs_at(text, at, delimiter)) continue;
    if (number == 1) return bytes_between(text, 0, at);
    if (number == -1) return bytes_between(text, at + delimiter.size, text.size);
    number += number > 0 ? -1 : 1;
  }
  return text;
}

// These are bits, so both ends are their sum.
enum class TextEnd : std::uint8_t { kLeft = 1, kRight = 2, kBoth = 3 };

// Without any of those characters at that end.
SJ_HOST_DEVICE inline Cell trimmed_of(Cell text, Cell characters, TextEnd ends) {
  const auto is_dropped = [&](std::uint32_t at) {
    const Cell own{text.data + at, character_bytes(text, at), 0};
    return find_bytes(characters, 0, own) != characters.size;
  };
  std::uint32_t begin = 0;
  while (ends != TextEnd::kRight && begin < text.size && is_dropped(begin)) begin += character_bytes(text, begin);
  std::uint32_t end = ends == TextEnd::kLeft ? text.size : begin;
  for (std::uint32_t at = end; at < text.size; at += character_bytes(text, at)) {
    if (!is_dropped(at)) end = at + character_bytes(text, at);
  }
  return bytes_between(text, begin, end);
}

// The bytes of the first so many characters of a filler that is repeated. The filler is not empty.
SJ_HOST_DEVICE inline std::uint64_t filler_bytes(Cell filler, std::uint32_t characters) {
  const std::uint32_t own = count_characters(filler);
  return std::uint64_t{characters / own} * filler.size + skip_characters(filler, 0, characters % own);
}

// Writes so many bytes of the repeated filler. Each copy doubles what is there.
SJ_HOST_DEVICE inline void fill_with(char* to, Cell filler, std::uint32_t bytes) {
  for (std::uint32_t filled = 0; filled < bytes; filler = {to, filled, 0}) {
    filler.size = lesser(filler.size, bytes - filled);
    copy_cell(to + filled, filler);
    filled += filler.size;
  }
}

}  // namespace saltjoin

#include "exec/sort/interleave.hpp"

#include "exec/sort/prefix_sort.hpp"

namespace saltjoin {
namespace {

// A slot holds the address of its first entry, below the number of those that follow it in the piece.
constexpr int kAddressBits = 48;
constexpr std::uint64_t kOneMore = std::uint64_t{1} << kAddressBits;

// False if a slot is taken by another piece, or is full.
bool place_entries(std::string_view piece, std::uint32_t least, std::uint64_t* slots, std::size_t& repeats) {
  constexpr std::size_t kBytesAhead = 1024;
  const std::uint64_t* previous = nullptr;
  for (const char* at = piece.begin(); at != piece.end();) {
    prefetch(at + kBytesAhead);
    const Entry entry(at);
    std::uint64_t& slot = slots[(leading_word(entry.key()) >> 32) - least];
    if (slot == 0) {
      slot = reinterpret_cast<std::uintptr_t>(at);
    } else if (&slot != previous || (slot += kOneMore) < kOneMore) {
      return false;
    } else {
      ++repeats;
    }
    previous = &slot;
    at = entry.end();
  }
  return true;
}

// Works from the back, so that no slot is overwritten before it is read.
void list_repeats(std::vector<std::uint64_t>& addresses, std::size_t repeats) {
  std::size_t slot = addresses.size();
  addresses.resize(slot + repeats);
  for (std::size_t end = addresses.size(); slot-- != 0;) {
    const std::size_t count = addresses[slot] / kOneMore + 1;
    std::uint64_t address = addresses[slot] % kOneMore;
    end -= count;
    for (std::uint64_t& listed : std::span(addresses).subspan(end, count)) {
      listed = address;
      address += Entry::at(address).bytes().size();
    }
  }
}

}  // namespace

bool interleave(std::span<const std::string_view> pieces, std::uint32_t least, std::uint32_t greatest,
                std::vector<std::uint64_t>& addresses) {
  std::size_t bytes = 0;
  for (const std::string_view piece : pieces) bytes += piece.size();
  const std::size_t slots = std::size_t{greatest - least} + 1;
  if (slots * sizeof(std::uint64_t) > bytes) return false;
  addresses.assign(slots, 0);
  std::size_t repeats = 0;
  for (const std::string_view piece : pieces) {
    if (!place_entries(piece, least, addresses.data(), repeats)) return false;
  }
  std::size_t used = 0;
  for (const std::uint64_t slot : addresses) {
    addresses[used] = slot;
    used += slot != 0 ? 1 : 0;
  }
  addresses.resize(used);
  if (repeats != 0) list_repeats(addresses, repeats);
  return true;
}

}  // namespace saltjoin

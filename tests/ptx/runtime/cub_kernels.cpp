// The parameters are those of CUB 3.0, which comes with CUDA 13.0.
#include "ptx/runtime/cub_kernels.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "ptx/interpreter/fault.hpp"
#include "ptx/runtime/kernel_registry.hpp"

namespace saltjoin::ptx {
namespace {

class Arguments {
 public:
  Arguments(void* const* addresses, DeviceMemory& memory) : addresses_(addresses), memory_(memory) {}

  template <typename T>
  [[nodiscard]] T value(int position) const {
    T copy;
    std::memcpy(&copy, addresses_[position], sizeof copy);
    return copy;
  }

  template <typename T>
  [[nodiscard]] std::span<T> array(int position, std::size_t count) const {
    const auto address = value<Address>(position);
    if (address % sizeof(T) != 0) throw Fault("a misaligned access: {} bytes at {:#x}", sizeof(T), address);
    return {reinterpret_cast<T*>(memory_.locate(address, count * sizeof(T))), count};
  }

 private:
  void* const* addresses_;
  DeviceMemory& memory_;
};

// The kernels that prepare scratch memory for the others only show here that it is live.
void touch_scratch(const Arguments& arguments) { arguments.array<std::uint32_t>(0, 1)[0] = 0; }

template <typename T>
struct InputValue {
  bool is_future;  // ExclusiveSum() never sets it.
  alignas(void*) T value;
};

template <typename T>
void exclusive_sum(const Arguments& arguments) {
  const auto count = arguments.value<std::uint32_t>(6);
  const std::span<T> values = arguments.array<T>(0, count);
  const T initial = arguments.value<InputValue<T>>(5).value;
  std::exclusive_scan(values.begin(), values.end(), arguments.array<T>(1, count).begin(), initial);
}

// The positions of a sorting kernel's arguments.
struct SortParameters {
  int keys_in;
  int keys_out;
  int values_in;
  int values_out;
  int count;
};

void sort_pairs(const Arguments& arguments, SortParameters at, int first_bit, int bits) {
  const auto count = arguments.value<std::uint32_t>(at.count);
  const auto keys = arguments.array<std::uint64_t>(at.keys_in, count);
  const auto values = arguments.array<std::uint32_t>(at.values_in, count);
  const auto sorted_keys = arguments.array<std::uint64_t>(at.keys_out, count);
  const auto sorted_values = arguments.array<std::uint32_t>(at.values_out, count);
  std::vector<std::pair<std::uint64_t, std::uint32_t>> order(count);
  for (std::uint32_t row = 0; row < count; ++row) order[row] = {keys[row] >> first_bit << (64 - bits), row};
  std::ranges::sort(order);
  for (std::uint32_t row = 0; row < count; ++row) {
    sorted_keys[row] = keys[order[row].second];
    sorted_values[row] = values[order[row].second];
  }
}

void sort_one_tile(const Arguments& arguments) {
  sort_pairs(arguments, {0, 1, 2, 3, 4}, arguments.value<int>(5), arguments.value<int>(6) - arguments.value<int>(5));
}

void sort_by_one_digit(const Arguments& arguments) {
  sort_pairs(arguments, {5, 4, 7, 6, 8}, arguments.value<int>(9), arguments.value<int>(10));
}

using StandIn = void (*)(const Arguments&);

// A kernel is known by phrases of its signature, so that another use of CUB, or another version, is not mistaken for
// it.
StandIn find_stand_in(const std::string& signature) {
  const std::pair<std::vector<const char*>, StandIn> known[] = {
      {{"DeviceScanInitKernel<"}, touch_scratch},
      {{"DeviceRadixSortHistogramKernel<"}, touch_scratch},
      {{"DeviceRadixSortExclusiveSumKernel<"}, touch_scratch},
      {{"DeviceScanKernel<", "plus<void>", ", false, ", "(unsigned int*, unsigned int*, ", "*>, unsigned int)"},
       exclusive_sum<std::uint32_t>},
      {{"DeviceScanKernel<", "plus<void>", ", false, ", "(unsigned long*, unsigned long*, ", "*>, unsigned int)"},
       exclusive_sum<std::uint64_t>},
      {{"DeviceRadixSortSingleTileKernel<", "SortOrder)0",
        "(unsigned long const*, unsigned long*, unsigned int const*, unsigned int*, unsigned int, int, int, "},
       sort_one_tile},
      {{"DeviceRadixSortOnesweepKernel<", "SortOrder)0",
        "(int*, int*, unsigned int*, unsigned int const*, unsigned long*, unsigned long const*, unsigned int*, "
        "unsigned int const*, int, int, int, "},
       sort_by_one_digit},
  };
  const auto is_in_signature = [&](const char* phrase) { return signature.find(phrase) != std::string::npos; };
  for (const auto& [phrases, stand_in] : known) {
    if (std::ranges::all_of(phrases, is_in_signature)) return stand_in;
  }
  throw Fault("tests/ptx/runtime/cub_kernels.cpp has no stand-in for this kernel");
}

}  // namespace

void stand_in_for_cub(const char* name, void* const* arguments, DeviceMemory& memory) {
  static auto& found = *new std::unordered_map<const char*, StandIn>;
  StandIn& stand_in = found[name];
  if (stand_in == nullptr) stand_in = find_stand_in(demangled(name));
  stand_in({arguments, memory});
}

}  // namespace saltjoin::ptx

#include "ptx/runtime/controls.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <sstream>

#include "ptx/runtime/machine.hpp"

namespace saltjoin::ptx {
namespace {

std::vector<std::string> split_at_commas(const char* list) {
  std::vector<std::string> items;
  std::istringstream stream(list);
  for (std::string item; std::getline(stream, item, ',');) items.push_back(item);
  return items;
}

std::vector<Card> cards_named(const char* names) {
  const std::map<std::string, Card> known{{"ready", Card::kReady},     {"without-pools", Card::kWithoutPools},
                                          {"crowded", Card::kCrowded}, {"busy", Card::kBusy},
                                          {"full", Card::kFull},       {"old", Card::kOld}};
  std::vector<Card> cards;
  for (const std::string& name : split_at_commas(names)) {
    if (!known.contains(name)) stop("SALTJOIN_PTX_CARDS", fmt::format("unknown card `{}`", name));
    cards.push_back(known.at(name));
  }
  return cards;
}

// As in CUDA, the list ends before the first entry that names no card.
std::vector<Card> visible_cards(const std::vector<Card>& cards, const char* numbers) {
  std::vector<Card> visible;
  for (const std::string& entry : split_at_commas(numbers)) {
    std::size_t number = 0;
    if (!(std::istringstream(entry) >> number) || number >= cards.size()) break;
    visible.push_back(cards[number]);
  }
  return visible;
}

}  // namespace

Settings settings_from_environment() {
  Settings settings;
  if (const char* names = std::getenv("SALTJOIN_PTX_CARDS")) settings.cards = cards_named(names);
  if (const char* numbers = std::getenv("CUDA_VISIBLE_DEVICES"))
    settings.cards = visible_cards(settings.cards, numbers);
  if (const char* call = std::getenv("SALTJOIN_PTX_FAIL_AT")) settings.failing_call = std::stoull(call);
  if (const char* launch = std::getenv("SALTJOIN_PTX_FLIP_AT")) settings.flipping_launch = std::stoull(launch);
  if (const char* name = std::getenv("SALTJOIN_PTX_WRONG_KERNEL")) settings.wrong_kernel = name;
  if (const char* wait = std::getenv("SALTJOIN_PTX_HANG_AT")) settings.hanging_wait = std::stoull(wait);
  if (const char* path = std::getenv("SALTJOIN_PTX_COUNTS")) settings.counts_path = path;
  settings.traces = std::getenv("SALTJOIN_PTX_TRACE") != nullptr;
  return settings;
}

std::string counts_as_json(const Counts& counts) {
  const std::pair<const char*, std::uint64_t> fields[] = {{"calls", counts.calls},
                                                          {"contexts", counts.contexts},
                                                          {"launches", counts.launches},
                                                          {"waits", counts.waits},
                                                          {"sleeping_waits", counts.sleeping_waits},
                                                          {"idle_waits", counts.idle_waits},
                                                          {"copies", counts.copies},
                                                          {"small_copies", counts.small_copies},
                                                          {"bytes_to_device", counts.bytes_to_device},
                                                          {"bytes_to_host", counts.bytes_to_host},
                                                          {"pageable_bytes", counts.pageable_bytes},
                                                          {"pinned_bytes", counts.pinned_bytes},
                                                          {"most_pinned_bytes", counts.most_pinned_bytes},
                                                          {"device_bytes", counts.device_bytes},
                                                          {"most_device_bytes", counts.most_device_bytes},
                                                          {"host_nanoseconds", counts.host_nanoseconds}};
  std::string json;
  for (const auto& [name, value] : fields) json += fmt::format("{}\"{}\": {}", json.empty() ? "{" : ", ", name, value);
  return json + "}";
}

void restart(const Settings& settings) {
  const std::lock_guard lock(machine().mutex);
  machine().settings = settings;
  machine().counts = {};
  machine().started_cards.clear();
  machine().current_card = 0;
  machine().last_error = cudaSuccess;
}

Counts counts() {
  const std::lock_guard lock(machine().mutex);
  return machine().counts;
}

std::size_t decode_all_kernels() {
  const std::lock_guard lock(machine().mutex);
  return kernel_registry().decode_all(machine().memory);
}

}  // namespace saltjoin::ptx

#include "host_rules/host_rules.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "host_rules/digests.hpp"
#include "host_rules/json_path.hpp"
#include "host_rules/nested.hpp"
#include "host_rules/regex.hpp"
#include "host_rules/results.hpp"
#include "host_rules/sequences.hpp"
#include "host_rules/shapes.hpp"
#include "host_rules/time_zone.hpp"
#include "host_rules/unicode.hpp"

namespace saltjoin {
namespace {

template <Cell (*Change)(Cell, TextPool&)>
Value changed_text(const Operands& operands, TextPool& pool) {
  return Change(operands[0], pool);
}

// Null if it is unknown. Each thread keeps the zones that it has met, so that workers share no lock.
const TimeZone* zone_named(Value name) {
  thread_local std::map<std::string, const TimeZone*, std::less<>> known;
  if (const auto found = known.find(text_of(name)); found != known.end()) return found->second;
  const std::string own(text_of(name));
  return TimeZone::is_known(own) ? known[own] = &TimeZone::named(own, own) : nullptr;
}

// `shift(zone, seconds)` gives the seconds of the other clock.
template <typename Shift>
Value shifted_timestamp(const Operands& operands, TextPool& pool, Shift shift) {
  const TimeZone* const zone = zone_named(operands[1]);
  if (zone == nullptr) return faulty(FaultKind::kBadArgument);
  const Int128 nanos = decimal_of(operands[0]).value.units;
  const auto seconds = static_cast<std::int64_t>(nanos / kNanosPerSecond - (nanos % kNanosPerSecond < 0 ? 1 : 0));
  return number_result({nanos + (Int128{shift(*zone, seconds)} - seconds) * kNanosPerSecond, 0}, pool);
}

Value to_wall_clock(const Operands& operands, TextPool& pool) {
  return shifted_timestamp(
      operands, pool, [](const TimeZone& zone, std::int64_t instant) { return instant + zone.offset_at(instant); });
}

Value from_wall_clock(const Operands& operands, TextPool& pool) {
  return shifted_timestamp(operands, pool,
                           [](const TimeZone& zone, std::int64_t wall) { return zone.instant_of(wall); });
}

// A device has these four too, but its last bits differ from those of the C library.
Value power_of(const Operands& operands, TextPool& /*pool*/) {
  const double base = float_of(operands[0]);
  const double exponent = float_of(operands[1]);
  const bool is_open_in_java = std::abs(base) == 1 && !std::isfinite(exponent);
  return float_value(is_open_in_java ? std::nan("") : std::pow(base, exponent));
}

Value exponential_of(const Operands& operands, TextPool& /*pool*/) {
  return float_value(std::exp(float_of(operands[0])));
}

Value natural_logarithm_of(const Operands& operands, TextPool& /*pool*/) {
  return float_of(operands[0]) <= 0 ? null_value() : float_value(std::log(float_of(operands[0])));
}

Value decimal_logarithm_of(const Operands& operands, TextPool& /*pool*/) {
  return float_of(operands[0]) <= 0 ? null_value() : float_value(std::log10(float_of(operands[0])));
}

}  // namespace

HostRule host_rule_of(Op op) {
  switch (op) {
    case Op::kLower: return changed_text<lower_case>;
    case Op::kUpper: return changed_text<upper_case>;
    case Op::kFoldCase: return changed_text<folded_case>;
    case Op::kCompose: return changed_text<composed>;
    case Op::kToWallClock: return to_wall_clock;
    case Op::kFromWallClock: return from_wall_clock;
    case Op::kPower: return power_of;
    case Op::kExp: return exponential_of;
    case Op::kLn: return natural_logarithm_of;
    case Op::kLog10: return decimal_logarithm_of;
    case Op::kRegexMatch: return regex_matches;
    case Op::kRegexExtract: return regex_extract;
    case Op::kRegexReplace: return regex_replace;
    case Op::kJsonPath: return json_at_path;
    case Op::kCrc32: return crc32_of;
    case Op::kDigest: return digest_of;
    case Op::kFromHex: return changed_text<bytes_of_hexadecimal>;
    case Op::kCheckJson: return checked_json;
    case Op::kInShape: return in_shape;
    case Op::kToToken: return token_of_value;
    case Op::kFromToken: return value_of_token;
    case Op::kItemCount: return count_of_items;
    case Op::kItemAt: return item_at_index;
    case Op::kMemberAt: return member_at_key;
    case Op::kMemberOfEach: return member_of_each_item;
    case Op::kContains: return list_contains;
    case Op::kSortItems: return sorted_items;
    case Op::kNestedOrder: return order_of_nested;
    case Op::kJoinItems: return joined_items;
    case Op::kSplit: return split_to_list;
    case Op::kTextToMap: return split_to_map;
    case Op::kSequence: return sequence_of_numbers;
    case Op::kTimeSequence: return sequence_of_times;
    default: return nullptr;
  }
}

bool runs_on_host(const Program& program) {
  return std::ranges::any_of(program.instructions,
                             [](const Instruction& instruction) { return host_rule_of(instruction.op) != nullptr; });
}

}  // namespace saltjoin

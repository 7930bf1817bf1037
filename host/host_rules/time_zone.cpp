#include "host_rules/time_zone.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "job/message.hpp"
#include "row/time/date_text.hpp"

namespace saltjoin {
namespace {

constexpr std::int32_t kSecondsPerHour = 3600;

// Java's names of three letters, as far as the zone database lacks them.
std::string_view full_zone_name(std::string_view name) {
  static const std::map<std::string_view, std::string_view> kNames{{"ACT", "Australia/Darwin"},
                                                                   {"AET", "Australia/Sydney"},
                                                                   {"AGT", "America/Argentina/Buenos_Aires"},
                                                                   {"ART", "Africa/Cairo"},
                                                                   {"AST", "America/Anchorage"},
                                                                   {"BET", "America/Sao_Paulo"},
                                                                   {"BST", "Asia/Dhaka"},
                                                                   {"CAT", "Africa/Harare"},
                                                                   {"CNT", "America/St_Johns"},
                                                                   {"CST", "America/Chicago"},
                                                                   {"CTT", "Asia/Shanghai"},
                                                                   {"EAT", "Africa/Addis_Ababa"},
                                                                   {"ECT", "Europe/Paris"},
                                                                   {"IET", "America/Indiana/Indianapolis"},
                                                                   {"IST", "Asia/Kolkata"},
                                                                   {"JST", "Asia/Tokyo"},
                                                                   {"MIT", "Pacific/Apia"},
                                                                   {"NET", "Asia/Yerevan"},
                                                                   {"NST", "Pacific/Auckland"},
                                                                   {"PLT", "Asia/Karachi"},
                                                                   {"PNT", "America/Phoenix"},
                                                                   {"PRT", "America/Puerto_Rico"},
                                                                   {"PST", "America/Los_Angeles"},
                                                                   {"SST", "Pacific/Guadalcanal"},
                                                                   {"VST", "Asia/Ho_Chi_Minh"}};
  const auto known = kNames.find(name);
  return known == kNames.end() ? name : known->second;
}

// Reads [+-]h[:mm[:ss]].
std::optional<std::int32_t> read_clock(TimeReader& text) {
  const bool is_negative = !text.skip('+') && text.skip('-');
  const std::int32_t hours = text.number(1, 2);
  const std::int32_t minutes = text.skip(':') || text.at_digit() ? text.number(2, 2) : 0;
  const std::int32_t seconds = text.skip(':') ? text.number(2, 2) : 0;
  if (hours < 0 || minutes < 0 || seconds < 0) return std::nullopt;
  return (is_negative ? -1 : 1) * (hours * kSecondsPerHour + minutes * 60 + seconds);
}

// For names such as UTC, GMT+08:00 and -05:00. Those below Etc/ count westwards.
std::optional<std::int32_t> fixed_offset(std::string_view name) {
  const bool counts_westwards = name.starts_with("Etc/");
  if (counts_westwards) name.remove_prefix(4);
  for (const std::string_view word : {"GMT", "UTC", "UT", "Z"}) {
    if (!name.starts_with(word)) continue;
    name.remove_prefix(word.size());
    break;
  }
  if (name.empty()) return 0;
  TimeReader text{name.data(), name.data() + name.size()};
  const std::optional<std::int32_t> offset = read_clock(text);
  if (!offset || !text.is_done()) return std::nullopt;
  return counts_westwards ? -*offset : *offset;
}

}  // namespace

const TimeZone& TimeZone::named(const std::string& name, const std::string& owner) {
  static std::mutex mutex;
  static std::map<std::string, TimeZone> zones;
  const std::lock_guard lock(mutex);
  if (const auto known = zones.find(name); known != zones.end()) return known->second;
  const std::optional<TimeZone> zone = load(std::string(full_zone_name(name)));
  if (!zone) {
    fail(fmt::format("{}: it has the time zone {}, which this machine does not know; install tzdata, or set TZDIR",
                     printable(owner), shown(name)));
  }
  return zones.emplace(name, *zone).first->second;
}

bool TimeZone::is_known(const std::string& name) {
  return !name.empty() && load(std::string(full_zone_name(name))).has_value();
}

bool TimeZone::is_utc(const std::string& name) { return fixed_offset(name) == 0; }

std::optional<TimeZone> TimeZone::load(const std::string& name) {
  constexpr int kYearOfLastRules = 2200;
  TimeZone zone;
  if (const std::optional<std::int32_t> offset = fixed_offset(name)) {
    zone.standard_offset_ = *offset;
    return zone;
  }
  // cctz also takes a path, and a name from a file must not lead out of tzdata's folder.
  if (name.starts_with('/') || name.find_first_of(".:") != std::string::npos) return std::nullopt;
  cctz::time_zone& rules = zone.rules_.emplace();
  if (!cctz::load_time_zone(name, &rules)) return std::nullopt;
  for (const int month : {1, 7}) {
    const auto found = rules.lookup(cctz::convert(cctz::civil_second(kYearOfLastRules, month), rules));
    if (!found.is_dst) zone.standard_offset_ = found.offset;
  }
  return zone;
}

std::int32_t TimeZone::offset_at(std::int64_t instant) const {
  return rules_ ? rules_->lookup(cctz::time_point<cctz::seconds>(cctz::seconds(instant))).offset : standard_offset_;
}

std::int64_t TimeZone::instant_of(std::int64_t wall_clock) const {
  if (!rules_) return wall_clock - standard_offset_;
  return rules_->lookup(cctz::civil_second() + wall_clock).pre.time_since_epoch().count();
}

}  // namespace saltjoin

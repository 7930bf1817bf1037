// The offsets of a time zone, which cctz reads from the system's tzdata. Times are seconds since 1970, and an offset is
// the seconds by which the zone's clocks are ahead of UTC.
#pragma once

#include <cctz/time_zone.h>

#include <cstdint>
#include <optional>
#include <string>

namespace saltjoin {

class TimeZone {
 public:
  static constexpr std::int64_t kJavaHistoryBegins = -2'208'988'800;  // 1900.

  // Takes a name as Java has them: Europe/Paris, PST, GMT+08:00 or +08:00. An empty one is UTC. `owner` names what
  // gave it, for the error if the zone is unknown. Many threads may call this, and the zone lasts for ever.
  static const TimeZone& named(const std::string& name, const std::string& owner);
  static bool is_known(const std::string& name);
  // Whether the name is one of UTC's own.
  static bool is_utc(const std::string& name);

  [[nodiscard]] std::int32_t offset_at(std::int64_t instant) const;
  // As java.util.TimeZone has it, which takes today's standard time for all years before 1900.
  [[nodiscard]] std::int32_t java_offset_at(std::int64_t instant) const {
    return instant < kJavaHistoryBegins ? standard_offset_ : offset_at(instant);
  }
  // A wall clock that is skipped or repeated has the offset from before the change.
  [[nodiscard]] std::int64_t instant_of(std::int64_t wall_clock) const;

 private:
  static std::optional<TimeZone> load(const std::string& name);

  std::optional<cctz::time_zone> rules_;  // None if the offset never changes.
  std::int32_t standard_offset_ = 0;
};

}  // namespace saltjoin

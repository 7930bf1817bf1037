// The parts of dates and timestamps, and the months between two. A week begins on Monday, as in ISO 8601.
#pragma once

#include "row/time/timestamp.hpp"

namespace saltjoin {

enum class DatePart : std::uint8_t {
  kQuarter,
  kDayOfYear,
  kDayOfWeek,     // From 1 for Sunday.
  kIsoDayOfWeek,  // From 1 for Monday.
  kWeek,
  kYearOfWeek,
};

// A day that belongs to a date.
enum class Landmark : std::uint8_t { kStartOfYear, kStartOfQuarter, kStartOfMonth, kStartOfWeek, kEndOfMonth };

SJ_HOST_DEVICE inline std::int32_t days_since_monday(std::int64_t days) {
  return static_cast<std::int32_t>((days % 7 + 10) % 7);  // 1970 began on a Thursday.
}

SJ_HOST_DEVICE inline std::int32_t day_of_year(Date date) {
  return static_cast<std::int32_t>(days_since_1970(date) - days_since_1970({date.year, 1, 1})) + 1;
}

SJ_HOST_DEVICE inline std::int32_t days_in_month(Date date) {
  date = {date.year % 400 + 400, date.month, 31};
  while (!is_valid(date)) --date.day;
  return date.day;
}

SJ_OUT_OF_LINE SJ_HOST_DEVICE inline std::int32_t part_of_date(Date date, DatePart part) {
  if (part == DatePart::kQuarter) return (date.month + 2) / 3;
  if (part == DatePart::kDayOfYear) return day_of_year(date);
  const std::int64_t days = days_since_1970(date);
  const std::int32_t weekday = days_since_monday(days);
  if (part == DatePart::kDayOfWeek) return (weekday + 1) % 7 + 1;
  if (part == DatePart::kIsoDayOfWeek) return weekday + 1;
  // A week belongs to the year of its Thursday.
  const Date thursday = date_of_day(days - weekday + 3);
  return part == DatePart::kWeek ? (day_of_year(thursday) + 6) / 7 : thursday.year;
}

SJ_OUT_OF_LINE SJ_HOST_DEVICE inline Date landmark_of(Date date, Landmark landmark) {
  switch (landmark) {
    case Landmark::kStartOfYear: return {date.year, 1, 1};
    case Landmark::kStartOfQuarter: return {date.year, date.month - (date.month - 1) % 3, 1};
    case Landmark::kStartOfMonth: return {date.year, date.month, 1};
    case Landmark::kEndOfMonth: return {date.year, date.month, days_in_month(date)};
    default: break;
  }
  const std::int64_t days = days_since_1970(date);
  return date_of_day(days - days_since_monday(days));
}

// A timestamp as a calendar and a clock show it.
struct CivilTime {
  Date date;
  std::int64_t nanos;  // Since midnight.
};

SJ_HOST_DEVICE inline std::int64_t nanos_of_day(Int128 timestamp) {
  return static_cast<std::int64_t>(timestamp - static_cast<Int128>(day_of_timestamp(timestamp)) * kNanosPerDay);
}

SJ_OUT_OF_LINE SJ_HOST_DEVICE inline CivilTime civil_time_of(Int128 timestamp) {
  return {date_of_day(day_of_timestamp(timestamp)), nanos_of_day(timestamp)};
}

// It is whole for the same day of two months, and for their last days. Otherwise a month counts as 31 days.
SJ_HOST_DEVICE inline double months_between(CivilTime end, CivilTime start, bool is_rounded) {
  constexpr std::int64_t kSecondsPerMonth = 31 * 86'400;
  constexpr std::int64_t kRoundedUnits = 100'000'000;
  const std::int64_t months = 12 * (std::int64_t{end.date.year} - start.date.year) + end.date.month - start.date.month;
  const bool are_last_days = end.date.day == days_in_month(end.date) && start.date.day == days_in_month(start.date);
  if (end.date.day == start.date.day || are_last_days) return static_cast<double>(months);
  const std::int64_t seconds = std::int64_t{end.date.day - start.date.day} * 86'400 + end.nanos / kNanosPerSecond -
                               start.nanos / kNanosPerSecond;
  if (!is_rounded) return static_cast<double>(months) + static_cast<double>(seconds) / kSecondsPerMonth;
  // A month is borrowed, so that the division rounds a positive number.
  const std::int64_t units = ((seconds + kSecondsPerMonth) * kRoundedUnits + kSecondsPerMonth / 2) / kSecondsPerMonth;
  return static_cast<double>((months - 1) * kRoundedUnits + units) / kRoundedUnits;
}

}  // namespace saltjoin

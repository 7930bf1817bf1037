#include "host_rules/sequences.hpp"

#include <string>

#include "host_rules/nested.hpp"
#include "host_rules/results.hpp"
#include "row/time/parts.hpp"

namespace saltjoin {
namespace {

// `item(n)` gives the item after n steps, as a whole number. `append(list, item)` writes it.
template <typename Item, typename Append>
Value list_up_to(Int128 last, const Item& item, const Append& append, TextPool& pool) {
  const Int128 first = item(0);
  const Int128 second = item(1);
  if (first != last && (second == first || (second > first) != (last > first))) return faulty(FaultKind::kBadArgument);
  std::string list;
  for (std::int64_t steps = 0; steps == 0 || first != last; ++steps) {
    const Int128 next = item(steps);
    if (last > first ? next > last : next < last) break;
    append(list += steps == 0 ? '[' : ',', next);
    if (list.size() >= kMostRepeatedBytes) return faulty(FaultKind::kRepeatTooLong);
  }
  return text_result(list += ']', pool);
}

// A day that the new month lacks becomes its last.
Int128 months_after(CivilTime time, Int128 months) {
  constexpr Int128 kFarMonths = 12 * 100'000'000;  // This is beyond all times, and leaves the year within 32 bits.
  months = std::clamp(months + 12 * Int128{time.date.year} + time.date.month - 1, -kFarMonths, kFarMonths) + kFarMonths;
  Date date{static_cast<std::int32_t>((months / 12) - kFarMonths / 12), static_cast<std::int32_t>(months % 12) + 1, 1};
  date.day = std::min(time.date.day, days_in_month(date));
  return timestamp_of(date, time.nanos);
}

}  // namespace

Value sequence_of_numbers(const Operands& operands, TextPool& pool) {
  std::array<std::int64_t, 3> numbers{};
  for (std::size_t at = 0; at < numbers.size(); ++at) {
    const Fitted number = decimal_of(operands[at]);
    const Decimal whole = reduced(number.value);
    numbers[at] = static_cast<std::int64_t>(whole.units);
    if (whole.scale != 0) return faulty(FaultKind::kNotWhole);
    if (number.precision != Precision::kAsAsked || numbers[at] != whole.units) return faulty(FaultKind::kOutOfRange);
  }
  return list_up_to(
      numbers[1], [&](std::int64_t steps) { return numbers[0] + Int128{steps} * numbers[2]; },
      [](std::string& list, Int128 item) { list += std::to_string(static_cast<std::int64_t>(item)); }, pool);
}

Value sequence_of_times(const Operands& operands, TextPool& pool) {
  constexpr std::int64_t kNanosPerMicro = 1000;
  const Int128 first = decimal_of(operands[0]).value.units;
  const Int128 last = decimal_of(operands[1]).value.units;
  auto step = load_unaligned<TimeStep>(operands[2].data);
  if (step.months == 0 && step.micros == 0) step.micros = (last < first ? -1 : 1) * kNanosPerDay / kNanosPerMicro;
  const auto item = [&, start = civil_time_of(first)](std::int64_t steps) {
    return months_after(start, Int128{steps} * step.months) + Int128{steps} * step.micros * kNanosPerMicro;
  };
  const auto append = [&step](std::string& list, Int128 nanos) {
    std::array<char, kLongDecimalBytes> cell{};
    const bool is_date = step.gives_dates != 0;
    append_token(list, is_date ? date_value(civil_time_of(nanos).date) : long_number({nanos, 0}, cell.data()),
                 is_date ? Type::kDate : Type::kTimestamp);
  };
  return list_up_to(last, item, append, pool);
}

}  // namespace saltjoin

// Groups that all lanes share, with a slot for each position of a lookup row. One lane at a time adds a batch.
#include <atomic>
#include <mutex>

#include "cuda/algorithms.hpp"
#include "cuda/slots.hpp"
#include "cuda/stages.hpp"

namespace saltjoin::gpu {
namespace {

Span<std::uint32_t> claim_by_position(Work work, Slots slots, const Values& values, std::uint32_t count,
                                      std::uint32_t column) {
  return tabulate<std::uint32_t>(work, count, [=] SJ_DEVICE(std::uint32_t row) {
    const std::uint64_t position = position_of(values.from.at(row, column));
    const std::uint32_t number = position == kMissingPosition ? kNoSlot : static_cast<std::uint32_t>(position);
    slots.contest_claims(values, row, number);
    return number;
  });
}

Batch rows_without_slots(Work work, const RowsView& rows, Span<const std::uint32_t> numbers) {
  const Span<std::uint32_t> wanted =
      indices_where(work, numbers.size(), [=] SJ_DEVICE(std::uint32_t row) { return numbers[row] == kNoSlot; });
  const NewRows picked(work, static_cast<std::uint32_t>(wanted.size()), rows.width());
  for_each(work, wanted.size(), [=] SJ_DEVICE(std::uint32_t at) {
    for (std::uint32_t column = 0; column < rows.width(); ++column) picked.at(at, column) = rows.at(wanted[at], column);
  });
  return picked.rows();
}

Span<std::uint32_t> used_slots(Work work, Slots slots, std::uint32_t first, std::size_t count) {
  return indices_where(work, count, [=] SJ_DEVICE(std::uint32_t at) { return Choice{slots.at(first + at)}.is_made(); });
}

class DeviceArray final : public DenseGroups {
 public:
  DeviceArray(DeviceMemory& memory, const GroupPlan& plan, DenseGroupIds ids, unsigned workers)
      : plan_(plan), ids_(ids), workers_(workers), array_(memory, plan) {}

  Combined add_rows(Lane& lane, unsigned /*worker*/, const Batch& rows, Combiner& others) override {
    return add(work_of(lane), rows, Source::kRows, [&](const Batch& rest) { others.add_rows(rest); });
  }
  void add_partials(Lane& lane, unsigned /*worker*/, const Batch& partials, Combiner& others) override {
    add(work_of(lane), partials, Source::kPartials, [&](const Batch& rest) { others.add_partials(rest); });
  }
  [[nodiscard]] std::uint64_t text_bytes(unsigned /*worker*/) const override { return text_bytes_ / workers_; }

  void close() override {}

  void read(Lane& lane, std::uint64_t first, std::uint64_t end,
            const std::function<void(const Batch&)>& take) override {
    if (array_.capacity() == 0) return;
    const Arena::Scope scope(lane.arena());
    const auto number = static_cast<std::uint32_t>(first);
    const Span<std::uint32_t> used = used_slots(work_of(lane), array_.slots(), number, end - first);
    if (!used.empty()) take(array_.partials(work_of(lane), number, static_cast<std::uint32_t>(used.size()), used));
  }

 private:
  Combined add(Work work, const Batch& rows, Source source, const std::function<void(const Batch&)>& add_others) {
    const StageRange range("add to slots");
    const Arena::Scope scope(work.arena());
    const Values values(work, rows, source, plan_);
    std::unique_lock lock(mutex_);
    // A batch that failed halfway has left claims that would mislead the next.
    if (failure_) std::rethrow_exception(failure_);
    Combined combined;
    Span<std::uint32_t> numbers;
    SlotArray::Weight weight{};
    try {
      if (array_.capacity() == 0) array_.grow(work, ids_.count);
      numbers = claim_by_position(work, array_.slots(), values, rows.count, plan_.key.parts + ids_.row_id_column);
      weight = array_.weigh_claims(work, values, numbers);
      array_.add(work, values, numbers, weight.text_bytes);
      text_bytes_ = array_.text_bytes();
      combined = values.findings.fetch(work, rows.count);
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
    lock.unlock();
    if (weight.rows_without_slots != 0) add_others(rows_without_slots(work, values.from, numbers));
    return combined;
  }

  const GroupPlan& plan_;
  DenseGroupIds ids_;
  unsigned workers_;
  std::mutex mutex_;
  SlotArray array_;  // It gets its memory with the first batch.
  std::atomic<std::uint64_t> text_bytes_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<DenseGroups> make_dense_groups(DeviceMemory& memory, const GroupPlan& plan, DenseGroupIds ids,
                                               unsigned workers) {
  return std::make_unique<DeviceArray>(memory, plan, ids, workers);
}

}  // namespace saltjoin::gpu

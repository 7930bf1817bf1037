#include "exec/join/partition_join.hpp"

#include <algorithm>
#include <deque>

#include "exec/join/strategy.hpp"

namespace saltjoin {
namespace {

constexpr std::uint64_t kMostDepth = 8;

class PartitionJoin {
 public:
  PartitionJoin(const Matcher& matcher, const Executor& executor, std::uint64_t room)
      : matcher_(matcher), run_(matcher.run), executor_(executor), room_(room) {}

  void join(const Partition& partition, std::uint64_t depth) const {
    if (partition.rows(kLeft) + partition.own[kRight].rows == 0) return;
    if (partition.index_need(run_.engine) <= room_) {
      join_chunk(partition, partition.own[kRight], partition.copies[kRight], nullptr, nullptr);
    } else if (depth < kMostDepth) {
      split(partition, depth);
    } else {
      join_in_chunks(partition);
    }
  }

 private:
  void read(const PageList& page_list, const Consumer& consumer) const {
    page_list.read(executor_, run_.budget.batch_bytes, consumer);
  }

  void split(const Partition& whole, std::uint64_t depth) const {
    run_.count(matcher_.counters.split_partitions, 1);
    const auto count = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(2 * whole.index_need(run_.engine) / (room_ + 1) + 2, run_.budget.most_partitions()));
    std::deque<PartitionedRows> stores;
    std::vector<Partition> parts(count);
    for (const auto kind : {&Partition::own, &Partition::copies}) {
      for (const Side side : {kLeft, kRight}) {
        PartitionedRows& store = stores.emplace_back(run_, (whole.*kind)[side].width, count);
        (whole.*kind)[side].read(executor_, run_.budget.wide_batch_bytes, [&](Task& task, const Rows& rows) {
          store.add_by_key(task, rows, matcher_.key, depth + 1);
        });
        for (std::uint32_t part = 0; part < count; ++part) (parts[part].*kind)[side] = store.page_list(part);
      }
    }
    for (const Partition& part : parts) {
      const bool is_one_key = part.rows(kRight) >= whole.rows(kRight) - whole.rows(kRight) / 8;
      join(part, is_one_key ? kMostDepth : depth + 1);
    }
  }

  // Every left row meets every chunk. Those without a match so far are passed from one chunk to the next.
  void join_in_chunks(const Partition& partition) const {
    run_.count(matcher_.counters.chunked_partitions, 1);
    const PageList none{partition.own[kRight].width};
    const auto fits = [&](RowCount rows, std::uint64_t bytes) {
      return index_need(run_.engine, rows, bytes, none.width) <= room_;
    };
    std::vector<PageList> chunks = partition.own[kRight].cut(fits);
    const std::size_t own_chunks = chunks.size();
    for (PageList& chunk : partition.copies[kRight].cut(fits)) chunks.push_back(std::move(chunk));
    if (chunks.empty()) chunks.push_back(none);
    std::unique_ptr<PartitionedRows> undecided;
    for (std::size_t chunk = 0; chunk < chunks.size(); ++chunk) {
      auto next =
          chunk + 1 == chunks.size() ? nullptr : std::make_unique<PartitionedRows>(run_, partition.own[kLeft].width, 1);
      const bool is_own = chunk < own_chunks;
      join_chunk(partition, is_own ? chunks[chunk] : none, is_own ? none : chunks[chunk], undecided.get(), next.get());
      undecided = std::move(next);
    }
  }

  // `undecided` is null if all left rows are, and `still_undecided` if this is the last chunk.
  void join_chunk(const Partition& partition, const PageList& own, const PageList& copies,
                  const PartitionedRows* undecided, PartitionedRows* still_undecided) const {
    PageList right = own;
    right.add(copies);
    const IndexedRows lookup(run_, executor_, right, matcher_.key);
    const Index& index = lookup.index();
    if (undecided == nullptr) count_duplicates(index);
    // Marked beforehand, copies are neither counted when they match nor written when they do not.
    read(copies, [&](Task& task, const Rows& rows) { task.lane().probe(rows, matcher_.key, &index, Mark::kYes); });
    const auto pass_over = [&](const PageList& left, Pass pass) {
      read(left, [&](Task& task, const Rows& rows) { matcher_.join(task, rows, index, pass); });
    };
    pass_over(partition.own[kLeft], {.settles = undecided == nullptr, .undecided = still_undecided});
    pass_over(partition.copies[kLeft], {.settles = false});
    if (undecided != nullptr) pass_over(undecided->page_list(), {.pairs = false, .undecided = still_undecided});
    matcher_.finish_right(executor_, own, index);
  }

  // Any salted key may have been counted in another partition.
  void count_duplicates(const Index& index) const {
    const std::lock_guard lock(run_.counters_mutex);
    std::uint64_t& total = matcher_.counters.duplicate_keys;
    total += index.duplicate_keys - std::min({index.duplicate_keys, matcher_.counters.salted_keys, total});
  }

  const Matcher& matcher_;
  Run& run_;
  const Executor& executor_;
  std::uint64_t room_;
};

}  // namespace

std::uint64_t Partition::index_need(const Engine& engine) const {
  return saltjoin::index_need(engine, rows(kRight), own[kRight].bytes + copies[kRight].bytes, own[kRight].width);
}

void join_partition(const Matcher& matcher, const Executor& executor, const Partition& partition, std::uint64_t room) {
  PartitionJoin(matcher, executor, room).join(partition, 0);
}

}  // namespace saltjoin

#include "driver/store.hpp"

#include <algorithm>

#include "driver/rows.hpp"

namespace saltjoin {

void Pile::add(StoredPiece piece) {
  rows += piece.rows;
  bytes += piece.stretch.size;
  pieces.push_back(piece);
}

void Pile::add(const Pile& other) {
  for (const StoredPiece piece : other.pieces) add(piece);
}

std::vector<Pile> Pile::cut(const std::function<bool(RowCount, std::uint64_t)>& fits) const {
  std::vector<Pile> piles;
  for (const StoredPiece piece : pieces) {
    if (piles.empty() || !fits(piles.back().rows + piece.rows, piles.back().bytes + piece.stretch.size)) {
      piles.push_back({width});
    }
    piles.back().add(piece);
  }
  return piles;
}

std::vector<Piece> Pile::fetch(Worker& worker, Buffer& room) const {
  std::size_t disk_bytes = 0;
  for (const StoredPiece& piece : pieces) disk_bytes += piece.stretch.is_on_disk() ? piece.stretch.size : 0;
  char* next = disk_bytes == 0 ? nullptr : room.reserve(disk_bytes);
  std::vector<Piece> fetched;
  fetched.reserve(pieces.size());
  for (const StoredPiece& piece : pieces) {
    fetched.push_back({piece.stretch.fetch(worker, next), piece.rows});
    if (piece.stretch.is_on_disk()) next += piece.stretch.size;
  }
  return fetched;
}

void Pile::read(const Team& team, std::size_t batch_bytes, const Consumer& consumer) const {
  const std::vector<Pile> batches = cut([&](RowCount /*rows*/, std::uint64_t size) { return size <= batch_bytes; });
  team.for_each(batches.size(), [&](Task& task, std::size_t batch) {
    const auto timing = task.time(Stage::kPartition);
    consumer(task, task.lane().load(batches[batch].fetch(task.worker, task.worker.input), width));
  });
}

Store::Store(Run& run, std::uint32_t width, std::uint32_t partitions)
    : run_(run), shelf_(run), piles_(partitions, Pile{width}) {}

void Store::add(Task& task, const Rows& rows, const std::uint32_t* routes) {
  const auto timing = task.time(partitions() == 1 ? Stage::kIndex : Stage::kPartition);
  pack_rows(run_.budget, task.lane(), rows, routes, partitions(), [&](const Packed& packed) {
    const Blob& blob = shelf_.put(task.worker, packed.bytes);
    const std::lock_guard lock(mutex_);
    std::uint32_t start = 0;
    for (std::uint32_t partition = 0; partition < partitions(); ++partition) {
      const auto [end, count] = packed.parts[partition];
      if (count != 0)
        piles_[partition].add({{&blob, start, end - start}, count, static_cast<std::uint32_t>(task.ticket)});
      start = end;
    }
  });
}

void Store::add_by_key(Task& task, const Rows& rows, const KeyPlan& key, std::uint64_t seed) {
  if (partitions() == 1) return add(task, rows);
  const auto timing = task.time(Stage::kPartition);
  Lane& lane = task.lane();
  const Arena::Scope scope(lane.arena());
  const Spread spread{partitions(), 1, seed, routed_rows_.fetch_add(rows.count)};
  add(task, rows, lane.route(lane.probe(rows, key, nullptr, Mark::kNo), spread, {}));
}

Pile Store::size_so_far() {
  const std::lock_guard lock(mutex_);
  Pile size{piles_[0].width};
  for (const Pile& pile : piles_) {
    size.rows += pile.rows;
    size.bytes += pile.bytes;
  }
  return size;
}

void Store::restore_order() {
  for (Pile& pile : piles_) std::ranges::stable_sort(pile.pieces, {}, &StoredPiece::ticket);
}

}  // namespace saltjoin

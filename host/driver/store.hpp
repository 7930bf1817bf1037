// Rows that wait, as records, in one partition or many.
#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "driver/shelf.hpp"
#include "driver/stream.hpp"

namespace saltjoin {

struct StoredPiece {
  Stretch stretch;
  std::uint32_t rows = 0;
  std::uint32_t ticket = 0;
};

// A view of pieces, which lasts as long as their stores.
struct Pile {
  std::uint32_t width = 0;
  RowCount rows = 0;
  std::uint64_t bytes = 0;
  std::vector<StoredPiece> pieces;

  void add(StoredPiece piece);
  void add(const Pile& other);
  // Consecutive piles that each satisfy `fits`, or have one piece.
  [[nodiscard]] std::vector<Pile> cut(const std::function<bool(RowCount rows, std::uint64_t bytes)>& fits) const;
  // Reads what is on disk into `room`.
  std::vector<Piece> fetch(Worker& worker, Buffer& room) const;
  // Batch by batch, in order.
  void read(const Team& team, std::size_t batch_bytes, const Consumer& consumer) const;
};

class Store {
 public:
  Store(Run& run, std::uint32_t width, std::uint32_t partitions);

  // Any worker may call these three. With one partition, `routes` may be null.
  void add(Task& task, const Rows& rows, const std::uint32_t* routes = nullptr);
  // Each row goes to its key's home, or anywhere if the key is null.
  void add_by_key(Task& task, const Rows& rows, const KeyPlan& key, std::uint64_t seed);
  [[nodiscard]] Pile size_so_far();

  [[nodiscard]] std::uint32_t partitions() const { return static_cast<std::uint32_t>(piles_.size()); }
  [[nodiscard]] const Pile& pile(std::uint32_t partition = 0) const { return piles_[partition]; }
  // Puts the rows of a stream that was in order back into that order.
  void restore_order();

 private:
  Run& run_;
  Shelf shelf_;
  std::mutex mutex_;
  std::vector<Pile> piles_;
  std::atomic<RowCount> routed_rows_ = 0;
};

// A pile with an index over its key.
class Lookup {
 public:
  Lookup(Run& run, const Team& team, const Pile& pile, const KeyPlan& key)
      : room_(run.engine), index_(team.index(run.engine, pile.fetch(team.leader(), room_), pile.width, key)) {}

  [[nodiscard]] const Index& index() const { return *index_; }

 private:
  Buffer room_;
  std::unique_ptr<Index> index_;
};

}  // namespace saltjoin

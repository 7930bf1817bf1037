#include "gpu/pieces.hpp"

#include "gpu/cells.hpp"
#include "gpu/stages.hpp"

namespace saltjoin::gpu {

PiecesView::PiecesView(Work work, std::span<const Piece> pieces) {
  std::size_t host_bytes = 0;
  for (const Piece& piece : pieces) host_bytes += piece.bytes.place == Place::kDevice ? 0 : piece.bytes.size;
  char* copy = work.take<char>(host_bytes).data();

  std::vector<const char*> bytes;
  std::vector<std::uint32_t> first_rows;
  for (const Piece& piece : pieces) {
    if (piece.rows == 0) continue;
    first_rows.push_back(std::exchange(rows_, rows_ + piece.rows));
    bytes.push_back(piece.bytes.place == Place::kDevice ? piece.bytes.data : copy);
    if (piece.bytes.place == Place::kDevice) continue;
    work.stream().copy(copy, piece.bytes.data, piece.bytes.size);
    copy += piece.bytes.size;
  }
  bytes_ = work.upload(bytes);
  first_rows_ = work.upload(first_rows);
}

Rows load(Work work, std::span<const Piece> pieces, std::uint32_t width) {
  const PiecesView records(work, pieces);
  const NewRows cells(work, records.rows(), width);
  for_each(work, records.rows(), [=] SJ_DEVICE(std::uint32_t row) {
    const char* record = records.record(row);
    for (std::uint32_t column = 0; column < width; ++column) cells.at(row, column) = read_cell(record);
  });
  return cells.rows();
}

}  // namespace saltjoin::gpu

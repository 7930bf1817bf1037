#include "delta/listing.hpp"

#include <fmt/format.h>
#include <isa-l/crc.h>

#include "delta/data_file.hpp"
#include "delta/paths.hpp"
#include "delta/replay.hpp"
#include "job/message.hpp"
#include "tables/listing.hpp"

namespace saltjoin {
namespace delta {
namespace {

// A file of vectors begins with its version, 1. Each vector then stands between its size and its CRC-32, which have
// four bytes each and are big-endian.
std::string read_vector(const InputFile& file, const VectorPlace& place) {
  constexpr std::uint64_t kWordBytes = 4;
  const auto refuse = [&](std::string_view cause) {
    fail(fmt::format("{}: the deletion vector at byte {} {}", printable(file.path), place.offset, cause));
  };
  const std::uint64_t size = file.size.value_or(0);
  const std::uint64_t offset = std::max<std::uint64_t>(place.offset, 1);
  if (offset > size || place.size > size || offset + place.size + 2 * kWordBytes > size) refuse("is cut off");
  const std::shared_ptr<const File> opened = open_file(file);
  char version = 0;
  opened->read_at(0, {&version, 1});
  if (version != 1) refuse("is in a format that is not supported");
  std::string bytes(place.size + 2 * kWordBytes, '\0');
  opened->read_at(offset, bytes);
  const auto word_at = [&](std::size_t at) { return __builtin_bswap32(load_unaligned<std::uint32_t>(&bytes[at])); };
  const std::uint32_t checksum = crc32_gzip_refl(0, reinterpret_cast<unsigned char*>(&bytes[kWordBytes]), place.size);
  if (word_at(0) != place.size || word_at(kWordBytes + place.size) != checksum) refuse("is damaged");
  return bytes.substr(kWordBytes, place.size);
}

bool has_vector_file(const AddedFile& file) { return !file.vector.storage.empty() && file.vector.storage != "i"; }

}  // namespace
}  // namespace delta

std::vector<InputFile> list_delta_table(const std::string& folder, const InputOptions& options, FileFinder& finder) {
  const std::string root = folder.substr(0, std::max<std::size_t>(folder.find_last_not_of('/') + 1, 1));
  delta::Snapshot snapshot = delta::read_snapshot(root, options.as_of, finder);
  const auto table = std::make_shared<const delta::Table>(std::move(snapshot.metadata), root);
  if (snapshot.files.empty()) {
    InputFile none = empty_file(path_in(root, kDeltaLog));
    none.logged =
        std::make_shared<delta::DataFile>(table, delta::AddedFile{.statistics = R"({"numRecords":0})"}, nullptr);
    return {none};
  }

  // The files of the deletion vectors follow the data files.
  std::vector<std::string> paths;
  for (const delta::AddedFile& added : snapshot.files) paths.push_back(added.path);
  for (const delta::AddedFile& added : snapshot.files) {
    if (delta::has_vector_file(added)) paths.push_back(delta::path_of_vector(root, added.vector));
  }
  if (const delta::TableBounds bounds(root); !options.outside_files) {
    for (const std::string& path : paths) bounds.check(path);
  }
  std::vector<InputFile> files = finder.files_at(root, paths);
  std::size_t next_vector = snapshot.files.size();
  for (std::size_t at = 0; at < snapshot.files.size(); ++at) {
    delta::AddedFile& added = snapshot.files[at];
    if (files[at].size == 0U) fail(printable(added.path) + ": the table's log names this file, and it has 0 bytes");
    delta::DataFile::FetchVector fetch;
    if (delta::has_vector_file(added)) {
      fetch = std::bind_front(delta::read_vector, files[next_vector++], added.vector);
    } else if (!added.vector.storage.empty()) {
      fetch = [place = added.vector] { return delta::decode_z85(place.text).value_or("").substr(0, place.size); };
    }
    files[at].logged = std::make_shared<delta::DataFile>(table, std::move(added), std::move(fetch));
  }
  files.resize(snapshot.files.size());
  return files;
}

std::vector<InputFile> list_table_files(const InputOptions& input, const TransferBudget& budget) {
  try {
    return list_input_files(input, budget);
  } catch (const IsDeltaTable&) {
    if (!input.paths.empty()) fail_usage(printable(input.path) + ": a Delta Lake table cannot be in a list of paths");
    return list_delta_table(input.path, input, *make_file_finder(budget));
  }
}

void check_versions_asked(const std::vector<InputOptions>& inputs, const std::vector<std::vector<InputFile>>& files) {
  const auto has_versions = [](const std::vector<InputFile>& own) { return !own.empty() && own[0].logged != nullptr; };
  const bool is_for_all =
      std::ranges::all_of(inputs, [](const InputOptions& input) { return input.as_of.has_value(); });
  if (is_for_all && std::ranges::any_of(files, has_versions)) return;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (inputs[input].as_of && !has_versions(files[input]))
      fail_usage(fmt::format("--as-of: {} is not read as a Delta Lake table, so it has no versions",
                             printable(inputs[input].path)));
  }
}

}  // namespace saltjoin

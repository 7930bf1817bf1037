// A zip archive of one file, read from the front, so that it may come through a pipe. Each entry is a local header, its
// data and perhaps a descriptor with its checksum; a directory of all entries follows the last (PKWARE's APPNOTE, 4.3).
#include <isa-l/crc.h>

#include <algorithm>
#include <array>
#include <optional>

#include "io/codec/codec.hpp"
#include "io/codec/decoders.hpp"

namespace saltjoin {
namespace {

constexpr std::string_view kLocalHeader = "PK\x03\x04";
constexpr std::string_view kDirectoryHeader = "PK\x01\x02";
constexpr std::string_view kDescriptor = "PK\x07\x08";

std::uint64_t zip_number(std::string_view record, std::size_t at, std::size_t bytes) {
  return codec::little_endian(record.substr(std::min(at, record.size()), bytes));
}

// Folders do not count, nor do the files that macOS adds.
bool is_data_entry(std::string_view name) {
  return !name.ends_with('/') && !name.starts_with("__MACOSX/") && !name.ends_with(".DS_Store");
}

void refuse_workbook(std::string_view entry, const std::string& name) {
  constexpr std::array<std::string_view, 5> kParts{"[Content_Types].xml", "_rels/", "docProps/", "xl/", "mimetype"};
  if (std::ranges::none_of(kParts, [&](std::string_view part) { return entry.starts_with(part); })) return;
  fail(printable(name) + ": this is an xlsx workbook or a similar zip archive, not delimited text; export it as CSV");
}

[[noreturn]] void refuse_second_file(std::string_view first, std::string_view second, const std::string& name) {
  fail(fmt::format("{}: this is a zip archive of several files ({}, {}); unpack it, and give a file or the directory",
                   printable(name), shown(first), shown(second)));
}

class ZipReader final : public ByteStream {
 public:
  ZipReader(std::unique_ptr<Peekable> from, std::string name) : from_(std::move(from)), name_(std::move(name)) {}

  std::size_t read(std::span<char> to) override {
    while (entry_ || start_entry()) {
      const bool is_data = is_data_entry(entry_->name);
      if (const std::size_t count = read_entry(to); count != 0 && is_data) return count;
    }
    return 0;
  }

 private:
  struct Entry {
    std::string name;
    bool is_deflated = false;
    bool has_descriptor = false;
    bool is_zip64 = false;
    std::uint32_t checksum = 0;
    std::uint64_t stored_bytes = 0;
    std::uint32_t checksum_so_far = 0;
    std::uint64_t bytes_so_far = 0;
  };

  [[noreturn]] void refuse(std::string_view cause) const { codec::refuse(name_, "zip", cause); }

  std::string take(std::size_t count) {
    std::string bytes(from_->peek(count).substr(0, count));
    if (bytes.size() < count) refuse(codec::kTruncated);
    from_->drop(count);
    return bytes;
  }

  // False after the last.
  bool start_entry() {
    const std::string_view signature = from_->peek(4).substr(0, 4);
    if (signature == kDirectoryHeader) return false;
    if (signature.size() == 4 && signature != kLocalHeader) refuse(codec::kDamaged);
    const std::string header = take(30);
    const std::uint64_t flags = zip_number(header, 6, 2);
    const std::uint64_t method = zip_number(header, 8, 2);
    Entry entry{.name = take(zip_number(header, 26, 2)),
                .is_deflated = method == 8,
                .has_descriptor = (flags & 8) != 0,
                .checksum = static_cast<std::uint32_t>(zip_number(header, 14, 4)),
                .stored_bytes = zip_number(header, 18, 4)};
    const std::string extra = take(zip_number(header, 28, 2));
    for (std::size_t at = 0; at < extra.size(); at += 4 + zip_number(extra, at + 2, 2)) {
      if (zip_number(extra, at, 2) != 1) continue;
      entry.is_zip64 = true;
      if (entry.stored_bytes == UINT32_MAX) entry.stored_bytes = zip_number(extra, at + 12, 8);
    }
    refuse_workbook(entry.name, name_);
    if (is_data_entry(entry.name)) {
      if (data_entry_) refuse_second_file(*data_entry_, entry.name, name_);
      data_entry_ = entry.name;
    }
    if ((flags & 1) != 0) refuse("it is encrypted");
    if (method != 0 && method != 8) refuse(fmt::format("compression method {} is not known; unpack it first", method));
    if (method == 0 && entry.has_descriptor && entry.stored_bytes == 0 && !from_->peek(4).starts_with(kDescriptor)) {
      refuse("it was stored without its size; unpack it first");
    }
    inflater_.start(ISAL_DEFLATE);
    entry_ = std::move(entry);
    return true;
  }

  std::size_t read_entry(std::span<char> to) {
    Entry& entry = *entry_;
    const std::string_view input = codec::next_input(*from_);
    codec::Progress progress;
    if (entry.is_deflated) {
      progress = inflater_.step(input, to);
    } else {
      const std::uint64_t left = entry.stored_bytes - entry.bytes_so_far;
      progress.taken = progress.given = input.copy(to.data(), std::min<std::uint64_t>(to.size(), left));
      progress.ends_member = progress.given == left;
    }
    if (!progress.fault.empty()) refuse(progress.fault);
    if (input.empty() && progress.given == 0 && !progress.ends_member) refuse(codec::kTruncated);
    from_->drop(progress.taken);
    entry.bytes_so_far += progress.given;
    entry.checksum_so_far =
        crc32_gzip_refl(entry.checksum_so_far, reinterpret_cast<const unsigned char*>(to.data()), progress.given);
    if (progress.ends_member) end_entry();
    return progress.given;
  }

  void end_entry() {
    Entry& entry = *entry_;
    if (entry.is_deflated) from_->unread(inflater_.bytes_read_ahead());
    if (entry.has_descriptor) {
      if (from_->peek(4).starts_with(kDescriptor)) from_->drop(4);
      const bool has_long_sizes = entry.is_zip64 || entry.bytes_so_far >= UINT32_MAX;
      entry.checksum = static_cast<std::uint32_t>(zip_number(take(has_long_sizes ? 20 : 12), 0, 4));
    }
    if (entry.checksum != entry.checksum_so_far) refuse(codec::kWrongChecksum);
    entry_.reset();
  }

  std::unique_ptr<Peekable> from_;
  std::string name_;
  codec::Inflater inflater_;
  std::optional<Entry> entry_;
  std::optional<std::string> data_entry_;
};

}  // namespace

std::unique_ptr<ByteStream> unzip(std::unique_ptr<Peekable> from, const std::string& name) {
  return std::make_unique<ZipReader>(std::move(from), name);
}

// The directory ends the archive. If it is too long for the tail, those of its records that lie there will do.
void refuse_zip_of_several(const File& archive, const std::string& name) {
  constexpr std::uint64_t kTailBytes = 128 << 10;
  constexpr std::size_t kFixedBytes = 46;
  const std::uint64_t size = archive.size().value_or(0);
  std::string tail(std::min(size, kTailBytes), '\0');
  archive.read_at(size - tail.size(), tail);
  std::vector<std::string> files;
  for (std::size_t at = tail.find(kDirectoryHeader); at != std::string::npos;
       at = tail.find(kDirectoryHeader, at + 1)) {
    const std::size_t name_bytes = zip_number(tail, at + 28, 2);
    const std::size_t next =
        at + kFixedBytes + name_bytes + zip_number(tail, at + 30, 2) + zip_number(tail, at + 32, 2);
    if (next >= tail.size() || tail.compare(next, 2, "PK") != 0) continue;
    const std::string entry = tail.substr(at + kFixedBytes, name_bytes);
    refuse_workbook(entry, name);
    if (is_data_entry(entry)) files.push_back(entry);
  }
  if (files.size() > 1) refuse_second_file(files[0], files[1], name);
}

}  // namespace saltjoin

#include "text/part_headers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "io/fs/side_by_side.hpp"
#include "job/message.hpp"
#include "job/option_text.hpp"
#include "tables/partitions.hpp"
#include "text/declared_format.hpp"
#include "text/header_guess.hpp"

namespace saltjoin {
namespace {

using Names = std::vector<std::string>;

// Calls visit(file, head) for each file, on several threads if they lie in an object store. A file whose start cannot
// be read as text is left out, since the job reports that when the file has its turn.
template <typename Visit>
void for_each_head(const Parts& parts, const Visit& visit) {
  const auto visit_file = [&](std::size_t file) {
    if (!parts.files[file].size) return visit(file, *parts.head_of(file));
    if (parts.files[file].size == 0U) return;
    try {
      Head head = parts.glance(file);
      visit(file, head);
    } catch (const SystemError&) {
      throw;
    } catch (const Error&) {
    }
  };
  if (parts.files[0].object.listing != nullptr) return side_by_side(parts.files.size(), visit_file);
  for (std::size_t file = 0; file < parts.files.size(); ++file) visit_file(file);
}

std::optional<Names> first_fields(Head& head, const Dialect& dialect) {
  const std::vector<HeadRow> rows = head.rows(dialect, 1);
  if (rows.empty()) return std::nullopt;
  return rows[0].is_good() ? head.fields_of(rows[0], dialect) : Names();
}

bool share_most_names(const Names& one, const Names& other) {
  std::multiset<std::string> unmatched;
  for (const std::string& name : one) unmatched.insert(loose_name(name));
  const auto is_shared = [&](const std::string& name) { return !unmatched.extract(loose_name(name)).empty(); };
  const auto shared = static_cast<std::size_t>(std::count_if(other.begin(), other.end(), is_shared));
  return 2 * shared > std::max(one.size(), other.size());
}

struct HeaderRow {
  HeadRow row;
  Names names;                       // Empty if the row is bad.
  std::optional<HeadRow> first_row;  // If that is another, and so is skipped.
};

// A short file shows little of what is a title, but the first file has shown what the header is, and where.
std::optional<HeaderRow> locate_header(Head& head, const SniffedFormat& format, const InputOptions& options) {
  const bool is_first_file = head.name() == format.header_file;
  if (!is_first_file && first_fields(head, format.dialect) == format.header) {
    return HeaderRow{head.rows(format.dialect, 1)[0], format.header};
  }
  const Sample sample([&](std::size_t file) { return file == 0 ? &head : nullptr; }, format.dialect, options.nulls);
  const std::span<const SampleRow> rows = sample.rows();
  if (rows.empty()) return std::nullopt;
  const auto is_header = [&](const SampleRow& row) { return share_most_names(sample.fields_of(row), format.header); };

  auto header = is_first_file ? std::ranges::find(rows, format.header_line, &SampleRow::line) : rows.end();
  if (header == rows.end() && (is_header(rows[0]) || (format.key_names.empty() && options.skip_is_given))) {
    header = rows.begin();
  } else if (header == rows.end()) {
    header = std::ranges::find_if(rows, [&](const SampleRow& row) {
      return (row.line == format.header_line || row.filled_fields > rows[0].filled_fields) && is_header(row);
    });
    const auto is_sparser = [&](const SampleRow& row) { return row.filled_fields < header->filled_fields; };
    if (header == rows.end() ||
        (header->line != format.header_line && (!std::all_of(rows.begin(), header, is_sparser) ||
                                                table_above(sample, header - rows.begin(), format.key_names)))) {
      header = rows.begin() + static_cast<std::ptrdiff_t>(guess_header(sample, format.key_names));
    }
  }
  return HeaderRow{*header, sample.fields_of(*header),
                   header == rows.begin() ? std::nullopt : std::optional<HeadRow>(rows[0])};
}

class HeaderMerger {
 public:
  HeaderMerger(const Parts& parts, const InputOptions& options, SniffedFormat& format)
      : parts_(parts), options_(options), format_(format), header_of_file_(parts.files.size()) {}

  void merge() {
    read_headers();
    match_columns();
    check_overlap();
    Schema& schema = format_.schema;
    if (options_.columns.empty()) {
      schema.names.insert(schema.names.end(), columns_.begin() + std::ssize(format_.header), columns_.end());
      schema.width = static_cast<std::uint32_t>(schema.names.size());
    }
    for (const Header* header : in_order_) format_.part_headers.push_back({*header->names, field_order(*header)});
  }

 private:
  // A header that one or more files have. Its place and its text are those of the first.
  struct Header {
    const Names* names = nullptr;
    std::size_t file = 0;
    std::uint64_t line = 0;
    std::string text;
    std::vector<std::uint32_t> columns;  // For each name, its index in `columns_`.
  };

  void read_headers() {
    std::mutex mutex;
    for_each_head(parts_, [&](std::size_t file, Head& head) {
      std::optional<HeaderRow> found = locate_header(head, format_, options_);
      if (!found) return;
      const std::lock_guard lock(mutex);
      const auto [entry, is_new] = headers_.try_emplace(std::move(found->names));
      Header& header = entry->second;
      if (is_new || file < header.file)
        header = {&entry->first, file, found->row.line, shown(head.text_of(found->row))};
      header_of_file_[file] = &header;
    });
    for (auto& [names, header] : headers_) in_order_.push_back(&header);
    std::ranges::sort(in_order_, {}, &Header::file);
    if (in_order_.empty() || *in_order_[0]->names != format_.header) {
      fail(printable(format_.header_file) + ": it changed while it was being read");
    }
  }

  // Case does not count, unless one header has two spellings of a name. Equal names are paired in their order.
  void match_columns() {
    std::set<std::string> spelled_twice;
    for (const Header* header : in_order_) {
      std::map<std::string, std::string> spellings;
      for (const std::string& name : *header->names) {
        const auto& [loose, first] = *spellings.emplace(loose_name(name), name).first;
        if (first != name) spelled_twice.insert(loose);
      }
    }
    std::map<std::pair<std::string, std::size_t>, std::uint32_t> known;  // By name and repetition.
    for (Header* header : in_order_) {
      std::map<std::string, std::size_t> repetitions;
      for (const std::string& name : *header->names) {
        const std::string identity = spelled_twice.contains(loose_name(name)) ? name : loose_name(name);
        const auto [entry, is_new] = known.try_emplace({identity, repetitions[identity]++}, columns_.size());
        if (is_new) columns_.push_back(name);
        header->columns.push_back(entry->second);
      }
    }
  }

  // The columns of a file, with those that its folders supply, in order.
  [[nodiscard]] std::vector<std::uint32_t> columns_of(std::size_t file,
                                                      const std::vector<std::uint32_t>& partitions) const {
    std::vector<std::uint32_t> held = header_of_file_[file]->columns;
    for (const std::uint32_t column : partitions) {
      if (std::ranges::count(held, column) == 0 && lies_in_partition(parts_.files[file], columns_[column])) {
        held.push_back(column);
      }
    }
    std::ranges::sort(held);
    return held;
  }

  // Of any two files, one must have all the columns of the other, and the other over half of those of the one.
  void check_overlap() const {
    if (in_order_.size() == 1) return;
    const Names folders = partition_names({parts_.files.begin(), parts_.files.end()});
    std::vector<std::uint32_t> partitions;
    for (std::uint32_t column = 0; column < columns_.size(); ++column) {
      if (std::ranges::count(folders, loose_name(columns_[column]), loose_name) != 0) partitions.push_back(column);
    }
    std::map<std::vector<std::uint32_t>, std::size_t> first_files;  // By their columns.
    for (std::size_t file = 0; file < parts_.files.size(); ++file) {
      if (header_of_file_[file] == nullptr) continue;
      const auto [entry, is_new] = first_files.try_emplace(columns_of(file, partitions), file);
      if (!is_new) continue;
      for (const auto& [columns, earlier] : first_files) {
        if (earlier != file) check_pair(file, entry->first, earlier, columns);
      }
    }
  }

  void check_pair(std::size_t file, const std::vector<std::uint32_t>& own, std::size_t earlier,
                  const std::vector<std::uint32_t>& theirs) const {
    std::vector<std::uint32_t> gained;
    std::vector<std::uint32_t> lost;
    std::ranges::set_difference(own, theirs, std::back_inserter(gained));
    std::ranges::set_difference(theirs, own, std::back_inserter(lost));
    if (2 * (own.size() - gained.size()) <= std::max(own.size(), theirs.size()) && (gained.empty() || lost.empty())) {
      refuse(file, earlier, "they share no more than half of their names");
    }
    if (gained.empty() || lost.empty()) return;
    if (gained.size() == own.size()) refuse(file, earlier, "they share no name");
    refuse(file, earlier,
           fmt::format("it has {} and lacks {}, so a column may have been renamed", shown(columns_[gained[0]]),
                       shown(columns_[lost[0]])));
  }

  // From the columns of a header's names to those of its rows' fields, of which there may be one more.
  [[nodiscard]] std::vector<std::uint32_t> field_order(const Header& header) const {
    std::vector<std::uint32_t> order = header.columns;
    const bool is_as_first = header.columns == in_order_[0]->columns;
    // Names from --columns go by position, so they give nothing to match unless they are as many as the header's.
    if (!options_.columns.empty()) {
      if (is_as_first) return {};
      if (order.size() != options_.columns.size() || order.size() != format_.header.size()) {
        refuse(header.file, in_order_[0]->file, "--columns names the fields of all files alike");
      }
    }
    if (order.size() == columns_.size() && std::ranges::is_sorted(order)) return {};
    if (format_.schema.first_is_unnamed) {
      for (std::uint32_t& column : order) ++column;
      order.insert(order.begin(), 0);
    }
    if (format_.dialect.ends_in_delimiter) order.push_back(format_.schema.width);
    return order;
  }

  [[noreturn]] void refuse(std::size_t file, std::size_t earlier, const std::string& cause) const {
    const Header& header = *header_of_file_[file];
    fail(fmt::format("{}:{}: its header, {}, differs from that of {}: {}", printable(parts_.files[file].path),
                     header.line, header.text, printable(parts_.files[earlier].path), cause));
  }

  const Parts& parts_;
  const InputOptions& options_;
  SniffedFormat& format_;
  std::map<Names, Header> headers_;
  std::vector<Header*> in_order_;
  std::vector<const Header*> header_of_file_;  // Null for a file without rows.
  Names columns_;
};

}  // namespace

bool begin_with_same_row(const Parts& parts, const Sample& sample) {
  const SampleRow& first = sample.rows()[0];
  if (parts.files.size() < 2 || !first.is_good()) return false;
  const Names names = sample.fields_of(first);
  // Files without a header mostly differ at once, and then the others need not be opened.
  if (const auto second = first_fields(*parts.head_of(1), sample.dialect()); second && second != names) return false;
  std::atomic<std::size_t> same = 0;
  std::atomic<bool> differs = false;
  for_each_head(parts, [&](std::size_t /*file*/, Head& head) {
    const std::optional<Names> fields = first_fields(head, sample.dialect());
    if (fields == names) ++same;
    if (fields && fields != names) differs = true;
  });
  return same >= 2 && !differs;
}

void merge_part_headers(const Parts& parts, const InputOptions& options, SniffedFormat& format) {
  if (parts.files.size() == 1) {
    format.part_headers = {{format.header, {}}};
    return;
  }
  HeaderMerger(parts, options, format).merge();
}

std::optional<FileHeader> find_header(Head& head, const SniffedFormat& format, const InputOptions& options,
                                      const Warn& warn) {
  if (has_declared_format(options)) return declared_header(head, format.dialect, options);
  const std::optional<HeaderRow> found = format.has_header ? locate_header(head, format, options) : std::nullopt;
  if (!found) return std::nullopt;
  const auto known = std::ranges::find(format.part_headers, found->names, &PartHeader::names);
  if (known == format.part_headers.end()) fail(printable(head.name()) + ": it changed while it was being read");
  if (found->first_row) {
    const std::string lines = counted(found->row.line - found->first_row->line, "line");
    warn(head.name() == format.header_file
             ? fmt::format("{}: the header is on line {}; skipped {} above it, from {} on", printable(head.name()),
                           found->row.line, lines, shown(head.text_of(*found->first_row)))
             : fmt::format("{}: skipped {} above the header in one or more files after the first",
                           printable(format.schema.path), lines));
  }
  return FileHeader{found->row, static_cast<std::uint32_t>(known - format.part_headers.begin())};
}

}  // namespace saltjoin

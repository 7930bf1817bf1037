#include "exec/text/text_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text/bad_rows.hpp"
#include "job/message.hpp"
#include "job/row_limit.hpp"

namespace saltjoin {
namespace {

// Empty if there is none, or if it is long.
std::string_view last_line_of(std::string_view text) {
  constexpr std::size_t kMostBytes = 4096;
  text = text.substr(0, text.find_last_not_of("\r\n") + 1);
  const std::string_view tail = text.substr(text.size() - std::min(text.size(), kMostBytes));
  const std::size_t start = tail.find_last_of("\r\n") + 1;
  return start == 0 && tail.size() != text.size() ? "" : tail.substr(start);
}

std::optional<Chunk> next_chunk(Chunker& chunker, Worker& worker) {
  const Worker::Timing timing(worker, Stage::kRead);
  return chunker.next([&](std::size_t bytes, std::size_t kept) { return worker.input.reserve(bytes, kept); });
}

}  // namespace

std::string TextProgress::locate(const TextInput& input, std::uint64_t position) const {
  const std::lock_guard lock(mutex);
  if (file_starts.empty()) return printable(input.options().path);
  const auto file = std::ranges::upper_bound(file_starts, position) - file_starts.begin() - 1;
  return fmt::format("{}:{}", printable(input.files()[file].path), position - file_starts[file] + 1);
}

TextReader::TextReader(TextInput& input, const std::vector<ColumnRef>& columns, Options options,
                       InputCounters& counters, TextProgress& progress)
    : input_(input), columns_(columns), options_(std::move(options)), counters_(counters), progress_(progress) {
  const SniffedFormat& shape = input.shape();
  plan_ = {shape.dialect, std::max(shape.schema.width, 1U), options_.normalization};
  plan_.skips_bad_rows = input.options().skip_bad_rows || !input.options().rejects.empty();
  for (const std::string& name : shape.header) plan_.header.add(name);
  for (const std::string& null : input.options().nulls) {
    plan_.key_nulls.add(normalized_text(null, plan_.normalization));
    plan_.value_nulls.add(null);
  }
  for (const ColumnRef& column : columns) {
    if (!column.is_position() && shape.has_rows) plan_.projections.push_back(column.projection);
  }
}

void TextReader::read_in_parallel(Runtime& runtime, std::size_t batch_bytes, const Consumer& consumer) {
  Chunker chunker(input_, batch_bytes, runtime.budget.ahead, options_.warn);
  std::vector<std::optional<Chunk>> chunks(runtime.pool.lanes());
  const auto claim = [&](Worker& worker) { return (chunks[worker.id] = next_chunk(chunker, worker)).has_value(); };
  const auto work = [&](Task& task) {
    const Chunk chunk = *std::exchange(chunks[task.worker.id], std::nullopt);
    Batch batch = load_and_parse(task, chunk);
    task.in_turn([&] { accept(task, chunk, batch); });
    pass_on(task, batch, consumer);
  };
  const std::optional<std::uint64_t> bytes = input_.is_compressed() ? std::nullopt : input_.stored_bytes();
  const std::uint64_t most_chunks = bytes ? *bytes / batch_bytes + input_.files().size() : chunks.size();
  runtime.pool.run({most_chunks, claim, work, [&] { input_.state().abandoned = true; }});
  finish();
}

void TextReader::read_alone(Task& task, std::size_t batch_bytes, const Consumer& consumer) {
  Chunker chunker(input_, batch_bytes, {}, options_.warn);
  while (const std::optional<Chunk> chunk = next_chunk(chunker, task.worker)) {
    task.check();
    const Arena::Scope scope(task.lane().arena());
    Batch batch = load_and_parse(task, *chunk);
    accept(task, *chunk, batch);
    pass_on(task, batch, consumer);
  }
  finish();
}

void TextReader::finish() const {
  if (!open_row_.empty()) throw WrongCut();
  check_bad_rows(input_.options(), counters_, progress_.first_bad_row, true);
}

TextReader::Batch TextReader::load_and_parse(Task& task, const Chunk& chunk) const {
  const auto timing = task.time(Stage::kRead);
  chunk.load();
  return parse(task, {chunk.text.data(), chunk.text.size()}, chunk);
}

void TextReader::pass_on(Task& task, const Batch& batch, const Consumer& consumer) const {
  if (batch.parsed.rows.count != 0) {
    if (!input_.shape().has_rows) fail(printable(input_.options().path) + ": it changed while it was being read");
    const auto timing = task.time(Stage::kParse);
    Rows rows{batch.parsed.rows.count, {}};
    auto projected = batch.parsed.rows.columns.begin();
    for (const ColumnRef& column : columns_) {
      rows.columns.push_back(column.is_position() ? task.lane().positions(batch.parsed, batch.first_line)
                                                  : *projected++);
    }
    consumer(task, rows);
  }
  if (batch.fault) std::rethrow_exception(batch.fault);
}

TextReader::Batch TextReader::parse(Task& task, std::string_view text, const Chunk& chunk) const {
  const auto timing = task.time(Stage::kParse);
  Batch batch{{text.data(), static_cast<std::uint32_t>(text.size()), chunk.ends_file && !chunk.goes_on}};
  if (!text.empty()) batch.parsed = task.lane().parse(batch.text, plan_, chunk.cr_ends_rows);
  return batch;
}

void TextReader::accept(Task& task, const Chunk& chunk, Batch& batch) {
  if (!open_row_.empty() || has_failed_) {
    // The guess was wrong. Waiting until the text has doubled keeps a very long row from taking quadratic time.
    batch = {};
    if (has_failed_) return;
    open_row_.append(chunk.text.data(), chunk.text.size());
    if (open_row_.size() < retry_size_ && !chunk.ends_file) return;
    char* text = task.worker.input.reserve(open_row_.size());
    batch = parse(task, {text, open_row_.copy(text, open_row_.size())}, chunk);
  }
  const Parsed& parsed = batch.parsed;
  {
    const std::lock_guard lock(progress_.mutex);
    if (chunk.above) {
      const Portion& portion = input_.files()[chunk.file].portion;
      progress_.file_starts.push_back(progress_.lines = std::max(progress_.lines, portion.first_position));
      file_has_rows_ = portion.begin != 0;
      progress_.lines += chunk.above->lines;
      counters_.blank_rows += chunk.above->blank_rows;
      counters_.bytes_read += chunk.above->bytes;
    }
    counters_.rows_read += parsed.rows.count;
    counters_.blank_rows += parsed.blank_rows;
    counters_.bad_rows += parsed.bad_rows.size();
    progress_.bytes = counters_.bytes_read += parsed.consumed;
  }
  batch.first_line = progress_.lines;
  try {
    if (!parsed.bad_rows.empty()) judge_bad_rows(chunk, batch);
  } catch (const Error&) {
    batch.fault = std::current_exception();
    has_failed_ = true;
    return;
  }
  const std::string_view text(batch.text.data, batch.text.size);
  progress_.lines += parsed.lines;
  file_has_rows_ |= parsed.rows.count != 0;
  open_row_ = text.substr(parsed.consumed);
  retry_size_ = std::min<std::size_t>(2 * open_row_.size(), plan_.dialect.max_row_bytes);
  if (const std::string_view line = last_line_of(text); !line.empty()) last_line_ = line;
  options_.on_progress();
}

void TextReader::judge_bad_rows(const Chunk& chunk, const Batch& batch) {
  const std::string& file = input_.files()[chunk.file].path;
  const std::string_view text(batch.text.data, batch.text.size);
  std::string rejected;
  for (const BadRow& bad : batch.parsed.bad_rows) {
    const std::uint64_t line = progress_.lines - progress_.file_starts.back() + bad.line + 1;
    const std::string_view row = text.substr(bad.begin, bad.end - bad.begin);
    if (row.size() > plan_.dialect.max_row_bytes) fail_too_long(file, line, plan_.dialect.max_row_bytes);
    if (!plan_.skips_bad_rows) {
      const std::string_view before = last_line_of(text.substr(0, bad.begin));
      fail_bad_row({file, line, bad.verdict, bad.fields, row, before.empty() ? last_line_ : before,
                    file_has_rows_ || batch.parsed.rows.count != 0},
                   input_.shape());
    }
    const std::string cause = cause_of(bad.verdict, bad.fields, plan_.width);
    if (progress_.first_bad_row.empty())
      progress_.first_bad_row = fmt::format("{}:{}: {}", printable(file), line, cause);
    if (options_.rejects == nullptr) continue;
    const std::string number = std::to_string(line);
    std::uint32_t flags = 0;
    for (const std::string_view field : {std::string_view(file), {number}, {cause}, row}) {
      append_field(rejected, field, {}, flags);
      rejected += ',';
    }
    rejected.back() = '\n';
  }
  check_bad_rows(input_.options(), counters_, progress_.first_bad_row, false);
  std::string buffer;
  if (options_.rejects != nullptr) options_.rejects->append(options_.rejects->encode(rejected, buffer));
}

void check_bad_rows(const InputOptions& options, const InputCounters& counters, const std::string& first, bool at_end) {
  const RowLimit limit = options.max_bad_rows.value_or(RowLimit{100, 1.0});
  const std::uint64_t all = counters.rows_read + counters.bad_rows;
  if ((limit.percent && !at_end) || !exceeds(limit, counters.bad_rows, all)) return;
  fail(fmt::format("{}: {}more bad rows than --max-bad-rows allows; the first is {}", printable(options.path),
                   at_end ? fmt::format("{} of {} is ", count_text(counters.bad_rows), count_text(all)) : "", first));
}

}  // namespace saltjoin

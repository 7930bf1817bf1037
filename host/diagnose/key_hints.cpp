#include "diagnose/key_hints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "job/message.hpp"
#include "runtime/batches.hpp"

namespace saltjoin {

void KeyHints::see_right(Task& task, const Rows& rows) {
  if (run_.sinks != nullptr && right_.batches_left > 0) add(task, rows, right_);
}

void KeyHints::see_unmatched_left(Task& task, const Rows& rows, const Matches& matches) {
  if (run_.sinks == nullptr || left_.batches_left <= 0 || matches.matched + matches.null_keys == matches.count) return;
  keep_rows(run_.budget, task, rows.first_columns(key_.parts), matches, {.unmatched = true},
            [&](Task& /*task*/, const Rows& keys) { add(task, keys, left_); });
}

void KeyHints::add(Task& task, const Rows& rows, Sample& sample) {
  constexpr std::size_t kMostBytes = 512 << 10;
  const std::lock_guard lock(mutex_);
  if (--sample.batches_left < 0) return;
  const Rows keys = rows.first_columns(key_.parts).slice(0, static_cast<std::uint32_t>(sample.most_keys - sample.keys));
  for_each_on_host(run_.budget, task.worker, keys, [&](const HostRow& row) {
    if (is_null_key(CellsKey{row.cells.data()}, key_) || sample.text.size() >= kMostBytes) return;
    for (const Cell part : row.cells) sample.starts.push_back((sample.text += text_of(part)).size());
    ++sample.keys;
  });
  if (sample.keys == sample.most_keys || sample.text.size() >= kMostBytes) sample.batches_left = 0;
}

KeyHints::Key KeyHints::key_of(const Sample& sample, std::size_t index, KeyNormalization how) const {
  Key key;
  for (std::size_t part = index * key_.parts; key.size() < key_.parts; ++part) {
    const std::string_view text(sample.text.data() + sample.starts[part], sample.text.data() + sample.starts[part + 1]);
    key.push_back(normalized_text(text, how));
  }
  return key;
}

std::string KeyHints::first_keys(const Sample& sample) const {
  std::vector<std::string> keys;
  for (std::size_t index = 0; index < sample.keys && keys.size() < 3; ++index) {
    const std::string key = shown_key(key_of(sample, index));
    if (std::ranges::count(keys, key) == 0) keys.push_back(key);
  }
  return keys.empty() ? "no keys" : fmt::format("{}", fmt::join(keys, ", "));
}

std::string KeyHints::example(KeyNormalization how) const {
  const auto flat = [&](const Sample& sample, std::size_t index) {
    std::string text;
    for (const std::string& part : key_of(sample, index, how)) {
      if (part.empty() && !key_.nulls_match) return std::string();
      (text += part) += '\0';
    }
    return text;
  };
  std::unordered_map<std::string, std::size_t> unmatched;
  for (std::size_t index = 0; index < left_.keys; ++index) unmatched.emplace(flat(left_, index), index);
  unmatched.erase("");
  for (std::size_t index = 0; index < right_.keys && !unmatched.empty(); ++index) {
    if (const auto found = unmatched.find(flat(right_, index)); found != unmatched.end()) {
      return shown_key(key_of(left_, found->second)) + " and " + shown_key(key_of(right_, index));
    }
  }
  return "";
}

void KeyHints::warn() const {
  if (run_.sinks == nullptr) return;
  const std::string right_name = printable(run_.job.inputs[step_ + 1].path);
  if (run_.counters.steps[step_].left.matched == 0) {
    const std::string left_name = step_ == 0 ? printable(run_.job.inputs[0].path) : "the result so far";
    run_.setup.warn(fmt::format("no row matches: {} has {}; {} has {}", left_name, first_keys(left_), right_name,
                                first_keys(right_)));
    for (const std::size_t input : {std::size_t{0}, step_ + 1}) {
      const Schema& schema = run_.setup.inputs[input].shape().schema;
      if (schema.lacks_delimiter) run_.setup.warn(printable(schema.path) + ": " + schema.hint);
    }
  }
  const KeyNormalization now = run_.normalization();
  const auto with = [&](unsigned more) {
    return KeyNormalization{now.trim || (more & 1) != 0, now.nocase || (more & 2) != 0, now.numeric || (more & 4) != 0,
                            now.point};
  };
  if (example(with(7)).empty()) return;
  for (const unsigned more : {1, 2, 4, 3, 5, 6, 7}) {
    const KeyNormalization how = with(more);
    const std::string pair = example(how);
    if (pair.empty()) continue;
    const std::string flags =
        std::string(how.trim ? ",trim" : "") + (how.nocase ? ",nocase" : "") + (how.numeric ? ",numeric" : "");
    return run_.setup.warn(fmt::format("unmatched keys would match {} with --key-match {}, such as {}", right_name,
                                       flags.substr(1), pair));
  }
}

}  // namespace saltjoin

#include "job/object_url.hpp"

#include <algorithm>
#include <cctype>

#include "job/message.hpp"

namespace saltjoin {
namespace {

bool is_url_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '.' || byte == '-' || byte == '_';
  });
}

// As in "?secret_key=". Any other question mark is a wildcard.
bool has_url_parameter(std::string_view key) {
  const std::size_t mark = key.find('?');
  const std::size_t sign = key.find('=', mark);
  return sign != std::string_view::npos && is_url_word(key.substr(mark + 1, sign - mark - 1));
}

}  // namespace

std::string_view bucket_of(std::string_view url) {
  url.remove_prefix(kObjectScheme.size());
  return url.substr(0, url.find('/'));
}

std::string_view key_of_object(std::string_view url) {
  return url.substr(std::min(kObjectScheme.size() + bucket_of(url).size() + 1, url.size()));
}

void check_object_url(std::string_view url) {
  if (is_url_word(bucket_of(url)) && !has_url_parameter(key_of_object(url))) return;
  fail_usage(
      "an s3:// path is s3://BUCKET/KEY and nothing else; credentials go in AWS_ACCESS_KEY_ID and "
      "AWS_SECRET_ACCESS_KEY, and a server in AWS_ENDPOINT_URL");
}

std::vector<std::string_view> job_paths(const Job& job) {
  std::vector<std::string_view> paths{job.output.path};
  for (const InputOptions& input : job.inputs) paths.insert(paths.end(), {input.path, input.unmatched, input.rejects});
  for (const InputOptions& input : job.inputs) paths.insert(paths.end(), input.paths.begin(), input.paths.end());
  for (const Step& step : job.steps) paths.emplace_back(step.unmatched);
  std::erase(paths, std::string_view());
  return paths;
}

void refuse_other_scheme(const std::string& path) {
  if (is_object_url(path)) return;
  const std::size_t end = path.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789");
  if (end == 0 || end == std::string::npos || path.compare(end, 3, "://") != 0) return;
  const std::string scheme = path.substr(0, end);
  fail(scheme + ":// cannot be reached; " +
       (scheme == "s3a" || scheme == "s3n" ? "write s3://" : "give a path or an s3:// URL, or use saltjoin-spark"));
}

}  // namespace saltjoin

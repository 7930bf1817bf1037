#include "sql/table_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "job/file_format.hpp"
#include "job/message.hpp"
#include "sql/parse/tokens.hpp"

namespace saltjoin::sql {
namespace {

using Layout = TextLayout::Kind;

// A word after USING or STORED AS, or the last part of the name of a class.
struct NamedFormat {
  std::string_view name;
  std::optional<FileFormat> format;
  Layout layout = Layout::kDetected;
};

constexpr auto kSources = std::to_array<NamedFormat>({{"csv", FileFormat::kText, Layout::kCsv},
                                                      {"parquet", FileFormat::kParquet},
                                                      {"orc", FileFormat::kOrc},
                                                      {"json", FileFormat::kJsonLines},
                                                      {"arrow", FileFormat::kArrow},
                                                      {"delta", FileFormat::kParquet},
                                                      {"hive", FileFormat::kText, Layout::kHive}});
constexpr auto kFileFormats = std::to_array<NamedFormat>({{"textfile", FileFormat::kText, Layout::kHive},
                                                          {"textinputformat", FileFormat::kText, Layout::kHive},
                                                          {"parquet", FileFormat::kParquet},
                                                          {"parquetfile", FileFormat::kParquet},
                                                          {"mapredparquetinputformat", FileFormat::kParquet},
                                                          {"orc", FileFormat::kOrc},
                                                          {"orcfile", FileFormat::kOrc},
                                                          {"orcinputformat", FileFormat::kOrc},
                                                          {"jsonfile", FileFormat::kJsonLines}});
constexpr auto kSerdes = std::to_array<NamedFormat>({{"lazysimpleserde", FileFormat::kText, Layout::kHive},
                                                     {"multidelimitserde", FileFormat::kText, Layout::kHive},
                                                     {"opencsvserde", FileFormat::kText, Layout::kOpenCsv},
                                                     {"jsonserde", FileFormat::kJsonLines},
                                                     {"parquethiveserde", FileFormat::kParquet},
                                                     {"orcserde", FileFormat::kOrc}});

// Properties that change rows, each with the values that say what saltjoin does anyway.
struct FixedProperty {
  std::string_view key;
  std::string_view values;
};
constexpr auto kFixedProperties = std::to_array<FixedProperty>({
    {"transactional", "|false|"},
    {"table_type", "|hive|external_table|"},
    {"line.delim", "|\n|10|"},
    {"linesep", "|\n|\r\n|"},
    {"serialization.last.column.takes.rest", "|false|"},
    {"orc.force.positional.evolution", "|false|"},
    {"parquet.column.index.access", "|false|"},
    {"ignore.malformed.json", "|false|"},
    {"dots.in.keys", "|false|"},
    {"timestamp.formats", "|"},
    {"mode", "|permissive|failfast|"},
    {"dateformat", "|yyyy-mm-dd|"},
    {"timestampformat", "|yyyy-mm-dd hh:mm:ss|"},
    {"timestampntzformat", "|yyyy-mm-dd hh:mm:ss|"},
    {"timezone", "|utc|gmt|"},
    {"locale", "|en-us|"},
    {"nanvalue", "|nan|"},
    {"positiveinf", "|inf|"},
    {"negativeinf", "|-inf|"},
    {"emptyvalue", "||"},
    {"pathglobfilter", "|*|"},
    {"modifiedbefore", "|"},
    {"modifiedafter", "|"},
    {"basepath", "|"},
    {"versionasof", "|"},
    {"timestampasof", "|"},
    {"ignorecorruptfiles", "|false|"},
    {"partitionoverwritemode", "|dynamic|"},
    {"projection.enabled", "|false|"},
});

TextLayout layout_of(Layout kind) {
  if (kind == Layout::kDetected) return {};
  if (kind == Layout::kHive) return {kind, "\x01", Quoting::kNone, Escape::kNone, "\\N"};
  return {kind, ",", Quoting::kDoubleQuote, Escape::kQuoted};
}

class StorageReader {
 public:
  StorageReader(const Storage& storage, OptionText source, DeclaredTable& table)
      : storage_(storage), source_(source), table_(table), text_(table.text) {}

  void read() {
    if (const std::optional<NamedFormat> named = format()) {
      table_.format = named->format;
      text_ = layout_of(named->layout);
    }
    // Hive's older name for the delimiter gives way to the newer one.
    for (const Property& property : storage_.properties) {
      if (property.key == "serialization.format" && text_.kind == Layout::kHive) read_hives_delimiter(property);
    }
    for (const Property& property : storage_.properties) read(property);
    if (text_.kind == Layout::kCsv && trimmed_ends_ == 1)
      source_.refuse(storage_.source->text, "ignoring the white space at only one end of a field is not supported");
    text_.trims |= trimmed_ends_ == 2;
    const bool is_clash = text_.delimiter.find_first_of("\r\n") != std::string::npos ||
                          (text_.escape != Escape::kNone && text_.delimiter.find('\\') != std::string::npos);
    if (is_clash) source_.refuse(storage_.properties[0].text, "a delimiter can be neither a line end nor the escape");
  }

 private:
  [[nodiscard]] NamedFormat find(std::span<const NamedFormat> known, const Name& name) const {
    const std::string word = name.word.substr(name.word.rfind('.') + 1);
    const auto found = std::ranges::find(known, loose_name(word), &NamedFormat::name);
    if (found != known.end()) return *found;
    source_.refuse(name.text,
                   fmt::format("the format {} is not supported", word == name.word ? capitals(word) : printable(word)));
  }

  // A serde says more than TEXTFILE does, and less than any other format.
  [[nodiscard]] std::optional<NamedFormat> format() const {
    std::optional<NamedFormat> named;
    if (storage_.source) named = find(kSources, *storage_.source);
    if (named && named->name != "hive" && (storage_.stored_as || storage_.serde))
      source_.refuse(storage_.source->text, "USING cannot go with STORED AS or ROW FORMAT");
    if (const auto own = std::ranges::find(storage_.properties, "fileformat", &Property::key);
        own != storage_.properties.end() && named && named->name == "hive") {
      named = find(kFileFormats, {own->value, own->text});
    }
    if (storage_.stored_as) named = find(kFileFormats, *storage_.stored_as);
    if (!storage_.serde) return named;
    const NamedFormat serde = find(kSerdes, *storage_.serde);
    return named && named->format != FileFormat::kText ? named : serde;
  }

  [[noreturn]] void refuse(const Property& property) const {
    source_.refuse(property.text, shown(property.text) + " would change rows, and is not supported");
  }

  [[nodiscard]] bool truth_of(const Property& property) const {
    const std::string word = loose_name(property.value);
    if (word != "true" && word != "false") source_.refuse(property.text, "expected true or false");
    return word == "true";
  }

  [[nodiscard]] std::uint64_t count_of(const Property& property) const {
    const std::string& digits = property.value;
    std::uint64_t count = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
    if (error != std::errc() || end != digits.data() + digits.size()) source_.refuse(property.text, "expected a count");
    return count;
  }

  void set_delimiter(const Property& property, std::string delimiter) {
    constexpr std::size_t kMostBytes = 8;
    if (delimiter.empty() || delimiter.size() > kMostBytes)
      source_.refuse(property.text, "a delimiter has from 1 to 8 bytes");
    text_.delimiter = std::move(delimiter);
  }

  // A number stands for that byte. Of a longer text, Hive's default serde takes the first character, cut to a byte.
  void read_hives_delimiter(const Property& property) {
    const std::string& given = property.value;
    if (storage_.serde && loose_name(storage_.serde->word).ends_with("multidelimitserde"))
      return set_delimiter(property, given);
    std::int8_t code = 0;
    const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), code);
    if (error == std::errc() && end == given.data() + given.size()) return set_delimiter(property, {char{code}});
    if (given.size() > 1)
      source_.refuse(property.text, "Hive would take only one byte of this delimiter; MultiDelimitSerDe takes more");
    set_delimiter(property, given);
  }

  void read_quote(const Property& property) {
    const std::string& quote = property.value;
    const bool is_off = quote.empty() || quote == std::string{'\0'};
    if (!is_off && quote != "\"" && quote != "'") refuse(property);
    text_.quote = is_off ? Quoting::kNone : quote == "'" ? Quoting::kSingleQuote : Quoting::kDoubleQuote;
    if (is_off) text_.escape = Escape::kNone;
  }

  void read_escape(const Property& property, Escape where) {
    const std::string& escape = property.value;
    const bool is_off = escape.empty() || escape == std::string{'\0'} || (where == Escape::kQuoted && escape == "\"");
    if (!is_off && escape != "\\") refuse(property);
    text_.escape = is_off ? Escape::kNone : where;
  }

  // A codec that cannot be written changes no row, so the format's own takes its place.
  void read_compression(const Property& property) {
    const std::string name = loose_name(property.value);
    if (name == "none" || name == "uncompressed") table_.compression = Compression::kNone;
    if (name == "gzip" || name == "zlib") table_.compression = Compression::kGzip;
    if (name == "zstd") table_.compression = Compression::kZstd;
    if (name == "snappy") table_.compression = Compression::kSnappy;
  }

  void read_for_hive(const Property& property) {
    const std::string& key = property.key;
    if (key == "field.delim" || key == "fielddelim") read_hives_delimiter(property);
    if (key == "escape.delim" || key == "escapedelim") read_escape(property, Escape::kAll);
    if (key == "serialization.null.format") text_.null = property.value;
  }

  void read_for_open_csv(const Property& property) {
    if (property.key == "separatorchar") set_delimiter(property, property.value);
    if (property.key == "quotechar") read_quote(property);
    if (property.key == "escapechar") read_escape(property, Escape::kQuoted);
  }

  void read_for_csv(const Property& property) {
    const std::string& key = property.key;
    if (key == "sep" || key == "delimiter") set_delimiter(property, property.value == "\\t" ? "\t" : property.value);
    if (key == "quote") read_quote(property);
    if (key == "escape") read_escape(property, Escape::kQuoted);
    if (key == "header") text_.has_header = truth_of(property);
    if (key == "nullvalue") text_.null = property.value;
    if (key == "comment") text_.comment = property.value;
    if (key == "mode") text_.needs_all_fields = loose_name(property.value) == "failfast";
    if (key == "ignoreleadingwhitespace" || key == "ignoretrailingwhitespace")
      trimmed_ends_ += truth_of(property) ? 1 : 0;
  }

  void read(const Property& property) {
    const std::string& key = property.key;
    const auto* fixed = std::ranges::find(kFixedProperties, key, &FixedProperty::key);
    if (fixed != kFixedProperties.end() &&
        fixed->values.find("|" + loose_name(property.value) + "|") == std::string_view::npos) {
      refuse(property);
    }
    const bool is_json = table_.format == FileFormat::kJsonLines;
    if (is_json && (key.starts_with("mapping.") || (key == "multiline" && truth_of(property)))) refuse(property);
    if (key == "compression" || key == "parquet.compression" || key == "orc.compress") read_compression(property);
    if (table_.format && is_typed(*table_.format)) return;
    if (key == "skip.header.line.count") text_.skipped_lines = count_of(property);
    if (key == "skip.footer.line.count") text_.footer_lines = count_of(property);
    if (key == "encoding" || key == "charset" || key == "serialization.encoding") {
      const std::string name = loose_name(property.value);
      text_.encoding = name == "utf-8" || name == "utf8" ? "" : property.value;
    }
    if (text_.kind == Layout::kHive) read_for_hive(property);
    if (text_.kind == Layout::kOpenCsv) read_for_open_csv(property);
    if (text_.kind == Layout::kCsv) read_for_csv(property);
  }

  const Storage& storage_;
  OptionText source_;
  DeclaredTable& table_;
  TextLayout& text_;
  int trimmed_ends_ = 0;
};

}  // namespace

TextLayout hives_text() { return layout_of(Layout::kHive); }

void apply_storage(const Storage& storage, OptionText source, DeclaredTable& table) {
  StorageReader(storage, source, table).read();
}

std::optional<std::string> location_of(const Storage& storage, const Script& script) {
  const OptionText source = script.source();
  std::optional<Name> location = storage.location;
  for (const Property& property : storage.properties) {
    if (property.key != "path") continue;
    if (location && location->word != property.value) source.refuse(property.text, "the table has two locations");
    location = {property.value, property.text};
  }
  if (!location) return std::nullopt;
  std::string path = location->word;
  const bool is_hadoops = script.list_folder != nullptr;  // On a cluster, the scheme chooses the file system.
  if (!is_hadoops && path.starts_with("file:/")) path.erase(0, path.starts_with("file:///") ? 7 : 5);
  if (!is_hadoops && (path.starts_with("s3a://") || path.starts_with("s3n://"))) path.erase(2, 1);
  if (path.empty()) source.refuse(location->text, "this path is empty");
  while (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

std::string reason_against_writing(const DeclaredTable& table) {
  constexpr std::size_t kMostNullBytes = 16;
  const TextLayout& text = table.text;
  const bool is_text = table.format == FileFormat::kText;
  if (text.skipped_lines > (is_text && text.has_header != true ? 1 : 0) || text.footer_lines != 0)
    return "lines to skip other than one header";
  if (!text.encoding.empty()) return "another encoding than UTF-8";
  if (!is_text) return "";
  if (!text.comment.empty()) return "comments";
  if (text.delimiter.size() > 1) return "a delimiter of several bytes";
  if (text.quote == Quoting::kSingleQuote) return "single quotes";
  const std::string null = text.null.value_or("");
  const bool is_plain =
      null.size() <= kMostNullBytes && null.find_first_of(text.delimiter + "\r\n") == std::string::npos;
  return is_plain ? "" : "such a text for null";
}

}  // namespace saltjoin::sql

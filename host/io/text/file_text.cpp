#include "io/text/file_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "io/codec/decoders.hpp"
#include "job/message.hpp"

namespace saltjoin {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kStartBytes = 512;
constexpr std::string_view kUtf8Bom = "\xEF\xBB\xBF";

// A magic number, and what it stands for.
struct Mark {
  std::string_view bytes;
  std::string_view name;
  std::size_t offset = 0;
};

constexpr std::array kTypedFormats{Mark{"PAR1", "a Parquet file"}, Mark{"ORC", "an ORC file"},
                                   Mark{"ARROW1", "an Arrow file"}};

constexpr std::array kBinaryFormats{
    Mark{"SEQ", "a Hadoop SequenceFile"},
    Mark{"Obj\x01", "an Avro file"},
    Mark{"\x02\x21\x4C\x18", "an lz4 file in the legacy format"},
    Mark{"\xFF\x06\0\0sNaPpY"sv, "a file in Snappy's own framing"},
    Mark{"\x89LZO\0"sv, "an lzo file"},
    Mark{"Rar!\x1A\x07", "a rar archive"},
    Mark{"SQLite format 3\0"sv, "an SQLite database"},
    Mark{"PK\x05\x06", "an empty zip archive"},
    Mark{"7z\xBC\xAF\x27\x1C", "a 7z archive"},
    Mark{"\xD0\xCF\x11\xE0", "an xls workbook"},
    Mark{"ustar", "a tar archive", 257},
};

// UTF-32LE comes before UTF-16LE, whose BOM it begins with.
constexpr std::array kBoms{
    Mark{"\xFF\xFE\0\0"sv, "UTF-32LE"},
    Mark{"\0\0\xFE\xFF"sv, "UTF-32BE"},
    Mark{"\xFF\xFE", "UTF-16LE"},
    Mark{"\xFE\xFF", "UTF-16BE"},
    Mark{kUtf8Bom, ""},
};

void refuse_binary(std::string_view start, const std::string& name) {
  for (const Mark& format : kTypedFormats) {
    if (!start.starts_with(format.bytes) || !looks_binary(start.substr(0, kStartBytes))) continue;
    fail(
        fmt::format("{}: this is {}, which cannot be read from a pipe, from inside a compressed file or among text "
                    "files; give it as a file of its own",
                    printable(name), format.name));
  }
  for (const Mark& format : kBinaryFormats) {
    if (start.substr(std::min(format.offset, start.size())).starts_with(format.bytes) &&
        looks_binary(start.substr(0, kStartBytes))) {
      fail(fmt::format("{}: this is {}, not delimited text; export or unpack it as CSV or TSV first", printable(name),
                       format.name));
    }
  }
}

}  // namespace

bool looks_binary(std::string_view start) {
  return std::ranges::any_of(start, [](unsigned char byte) {
    return byte < 0x1C && "\t\n\r\x01\x02"sv.find(static_cast<char>(byte)) == std::string_view::npos;
  });
}

FileText open_text(const std::shared_ptr<const File>& file, const std::string& name, const std::string& encoding,
                   ReadState& state) {
  FileText opened{std::make_unique<Peekable>(file_stream(file, state)), file->size() ? file : nullptr};
  const auto decode_with = [&](std::unique_ptr<ByteStream> decoder) {
    opened.text = std::make_unique<Peekable>(std::move(decoder));
    opened.plain_file = nullptr;
  };
  // A file that was compressed twice, as by a download, is common enough. More often, it is a decompression bomb.
  for (int depth = 0;; ++depth) {
    const std::string_view start = opened.text->peek(kStartBytes);
    refuse_binary(start, name);
    MakeDecoder decompress = decompressor_for(start);
    if (decompress == nullptr && depth == 0) decompress = hadoop_decompressor_for(name);
    if (decompress == nullptr) break;
    if (depth == 2) fail(printable(name) + ": it is compressed more than twice over");
    if (decompress == unzip && opened.plain_file != nullptr) refuse_zip_of_several(*file, name);
    decode_with(decompress(std::move(opened.text), name));
    opened.is_compressed = true;
    opened.codec.append(depth == 0 ? "" : " around ").append(codec_name(decompress));
  }
  const std::string_view start = opened.text->peek(kStartBytes);
  const auto* bom = std::ranges::find_if(kBoms, [&](const Mark& mark) { return start.starts_with(mark.bytes); });
  if (const std::string from(bom == kBoms.end() ? encoding : bom->name); !from.empty()) {
    decode_with(recode(std::move(opened.text), from, name));
  }
  if (opened.text->peek(kUtf8Bom.size()).starts_with(kUtf8Bom)) opened.drop(kUtf8Bom.size());
  return opened;
}

}  // namespace saltjoin

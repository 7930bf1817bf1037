// Streams that turn a file's bytes into UTF-8 text: decompressors, and a converter of encodings. `name` is the file's,
// for messages.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/fs/byte_stream.hpp"
#include "io/fs/file.hpp"

namespace saltjoin {

using MakeDecoder = std::unique_ptr<ByteStream> (*)(std::unique_ptr<Peekable> from, const std::string& name);

// The decompressor that a file's first bytes ask for, or null.
MakeDecoder decompressor_for(std::string_view start);

// Hadoop's .deflate, .snappy and .lz4 files have no magic number, so only their names tell. Null for any other name.
MakeDecoder hadoop_decompressor_for(std::string_view name);

// What the user knows a decompressor by, such as "gzip".
std::string_view codec_name(MakeDecoder decompressor);

// Reads the one file in a zip archive, and refuses a workbook. If another file follows, it fails at the first's end.
std::unique_ptr<ByteStream> unzip(std::unique_ptr<Peekable> from, const std::string& name);
// Refuses a zip archive whose directory lists several files, before any is read.
void refuse_zip_of_several(const File& archive, const std::string& name);

// `encoding` is an iconv name.
std::unique_ptr<ByteStream> recode(std::unique_ptr<Peekable> from, const std::string& encoding,
                                   const std::string& name);

}  // namespace saltjoin

// Sources that turn a file's bytes into UTF-8 text. `name` is for messages.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/fs/byte_stream.hpp"

namespace saltjoin {

using MakeDecoder = std::unique_ptr<ByteStream> (*)(std::unique_ptr<Peekable> from, const std::string& name);

// The decompressor that a file's first bytes ask for, or null.
MakeDecoder decompressor_for(std::string_view start);

// `encoding` is an iconv name.
std::unique_ptr<ByteStream> recode(std::unique_ptr<Peekable> from, const std::string& encoding,
                                   const std::string& name);

}  // namespace saltjoin

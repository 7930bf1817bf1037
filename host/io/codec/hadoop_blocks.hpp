// The container in which Hadoop writes Snappy and LZ4. It is a sequence of blocks, and its sizes are big-endian:
//
//   block: | size of its text (4) | piece | piece | ...      piece: | compressed size (4) | compressed bytes |
#pragma once

#include <memory>
#include <string>

#include "io/fs/byte_stream.hpp"

namespace saltjoin::codec {

std::unique_ptr<ByteStream> read_snappy_blocks(std::unique_ptr<Peekable> from, const std::string& name);
std::unique_ptr<ByteStream> read_lz4_blocks(std::unique_ptr<Peekable> from, const std::string& name);

}  // namespace saltjoin::codec

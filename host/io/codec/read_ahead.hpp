// Decodes a file on a thread of its own while the files before it are being read.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "io/fs/byte_stream.hpp"

namespace saltjoin {

// The thread calls `open` and reads up to `most_bytes`. The first read() stops it, and the caller goes on from there.
// What the thread throws, read() throws after the bytes that came before it.
std::unique_ptr<ByteStream> read_ahead(std::function<std::unique_ptr<ByteStream>()> open, std::size_t most_bytes);

}  // namespace saltjoin

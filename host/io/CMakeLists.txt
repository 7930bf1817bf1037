saltjoin_room(io
  SOURCES bad_rows.cpp cutter.cpp decompress.cpp file.cpp file_text.cpp head.cpp input.cpp paths.cpp read_ahead.cpp
          recode.cpp shape.cpp
  USES job row
  LIBRARIES BZip2::BZip2 PkgConfig::isal PkgConfig::zstd Threads::Threads)
add_subdirectory(out)

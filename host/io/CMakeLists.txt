saltjoin_module(io USES job row LIBRARIES BZip2::BZip2 PkgConfig::isal PkgConfig::lz4 PkgConfig::lzma Snappy::snappy PkgConfig::zstd Threads::Threads ${CMAKE_DL_LIBS})

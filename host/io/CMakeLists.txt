saltjoin_module(io USES job row LIBRARIES BZip2::BZip2 PkgConfig::isal PkgConfig::zstd Threads::Threads)

target_sources(sj_io PRIVATE compress.cpp document.cpp draft.cpp output.cpp outputs.cpp place.cpp writer.cpp)
target_link_libraries(sj_io PRIVATE PkgConfig::isal PkgConfig::zstd)

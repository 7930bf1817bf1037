# Three definitions of engine/gpu.hpp: sj_gpu_cuda, sj_gpu_host and sj_gpu_none. They are object libraries, so a
# program links exactly one, directly and in any order. sj_gpu brings the one that the product uses.
saltjoin_module(gpu HEADERS_ONLY USES engine)
get_target_property(gpu_headers sj_gpu INTERFACE_INCLUDE_DIRECTORIES)

file(GLOB gpu_kernels CONFIGURE_DEPENDS *.cu)
set(gpu_sources channel.cpp engine.cpp memory.cpp work.cpp)
list(TRANSFORM gpu_sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")

function(saltjoin_gpu_build name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC ${gpu_headers})
  target_link_libraries(${name} PUBLIC sj_engine Threads::Threads)
endfunction()

saltjoin_gpu_build(sj_gpu_none none.cpp)
set(product sj_gpu_none)
if(CMAKE_CUDA_COMPILER_LOADED)
  add_subdirectory(cuda_build)
  set(product sj_gpu_cuda)
endif()
if(SALTJOIN_TESTS)
  add_subdirectory(host_build)
endif()

target_link_libraries(sj_gpu INTERFACE ${product} $<TARGET_OBJECTS:${product}>)

find_package(benchmark REQUIRED)

add_library(sj_stages OBJECT stages.cpp stages_data.cpp)
target_link_libraries(sj_stages PUBLIC sj_cpu benchmark::benchmark)

add_executable(saltjoin-stages)
target_link_libraries(saltjoin-stages PRIVATE sj_stages sj_gpu)

if(TARGET saltjoin-ptx)
  add_ptx_program(saltjoin-ptx-stages $<TARGET_OBJECTS:sj_gpu_cuda>)
  target_link_libraries(saltjoin-ptx-stages PRIVATE sj_stages)
endif()

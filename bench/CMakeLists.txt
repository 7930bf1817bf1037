find_package(benchmark REQUIRED)

add_executable(saltjoin-stages stages.cpp stages_data.cpp)
target_link_libraries(saltjoin-stages PRIVATE sj_cpu sj_gpu benchmark::benchmark)

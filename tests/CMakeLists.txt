find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# The reference links nothing of the product.
add_library(sj_naive STATIC
  naive/aggregate.cpp naive/decimal.cpp naive/expression.cpp naive/join.cpp naive/kinds.cpp naive/reader.cpp
  naive/result.cpp naive/writer.cpp)
target_include_directories(sj_naive PUBLIC .)

add_library(sj_test_support OBJECT support/command.cpp support/pages.cpp support/report.cpp support/sandbox.cpp)
target_link_libraries(sj_test_support PUBLIC sj_engine sj_naive sj_tools PRIVATE nlohmann_json::nlohmann_json)

set(case_tables
  aggregate bad_row column condition dialect expression folder foreign_text function join key kind lake output query
  row_shape spelling sql_query sql_script sql_table sql_value table_layout usage)
list(TRANSFORM case_tables REPLACE "^.+$" "cases/\\0_cases.cpp")
# These reuse names of other files.
set_property(SOURCE ${case_tables} cluster_sql_test.cpp cluster_test.cpp engines_test.cpp quick_paths_test.cpp
  support/local_cluster.cpp
  PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

add_library(sj_plan_writer STATIC plans/writer.cpp)
target_include_directories(sj_plan_writer PUBLIC .)
target_link_libraries(sj_plan_writer PUBLIC sj_logical)
add_executable(saltjoin-large-plans plans/main.cpp)
target_link_libraries(saltjoin-large-plans PRIVATE sj_plan_writer sj_runtime sj_tools sj_gpu_none)

add_library(sj_tests OBJECT
  main.cpp
  support/expect.cpp support/local_cluster.cpp support/orders.cpp support/ways.cpp
  cases/register.cpp ${case_tables}
  plans/model.cpp plans/random_plans_test.cpp plans/shapes_test.cpp
  random/expression.cpp random/faults.cpp random/input.cpp random/query_scenario.cpp random/scenario.cpp
  random/trial.cpp
  compression_test.cpp conditions_test.cpp config_test.cpp device_results_test.cpp engines_test.cpp
  external_sort_test.cpp first_rows_test.cpp float_test.cpp gen_test.cpp
  id_index_test.cpp inspect_test.cpp join_growth_test.cpp long_inputs_test.cpp planner_test.cpp quick_paths_test.cpp
  random_test.cpp
  report_test.cpp saved_files_test.cpp shortcuts_test.cpp skew_page_test.cpp skew_test.cpp threaded_test.cpp
  cluster_sql_test.cpp cluster_test.cpp library_test.cpp many_cores_test.cpp object_claim_test.cpp plan_test.cpp top_filter_test.cpp verify_test.cpp
  where_ranges_test.cpp)
target_link_libraries(sj_tests PUBLIC
  sj_test_support sj_cluster sj_cpu sj_gen sj_plan sj_plan_writer sj_report GTest::gtest BZip2::BZip2 PkgConfig::isal PkgConfig::zstd
  Snappy::snappy)

add_executable(saltjoin-tests host_build_test.cpp)
target_link_libraries(saltjoin-tests PRIVATE sj_tests sj_test_support sj_gpu_host)
if(TARGET saltjoin_arrow)
  target_sources(saltjoin-tests PRIVATE threaded_typed_test.cpp)
  add_dependencies(saltjoin-tests saltjoin_arrow)
endif()

# Optimising the tests themselves costs more than it saves.
target_compile_options(sj_plan_writer PRIVATE -O0)
target_compile_options(saltjoin-large-plans PRIVATE -O0)
target_compile_options(sj_tests PRIVATE -O0)
target_compile_options(sj_test_support PRIVATE -O0)
target_compile_options(saltjoin-tests PRIVATE -O0)

set(shards 3)
foreach(shard RANGE 1 ${shards})
  math(EXPR index "${shard} - 1")
  add_test(NAME unit-${shard} COMMAND saltjoin-tests --gtest_brief=1 --gtest_filter=-Threaded*)
  set_tests_properties(unit-${shard} PROPERTIES
    LABELS unit ENVIRONMENT "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${index}")
endforeach()
add_test(NAME unit-threaded COMMAND saltjoin-tests --gtest_brief=1 --gtest_filter=Threaded*)
set_tests_properties(unit-threaded PROPERTIES LABELS unit)

# These are libraries, so that the linter sees them in a build without CUDA too.
foreach(suite millions_of_rows checked_kernels)
  add_library(sj_${suite}_tests OBJECT EXCLUDE_FROM_ALL ${suite}_test.cpp)
  target_link_libraries(sj_${suite}_tests PUBLIC sj_test_support GTest::gtest)
  target_compile_options(sj_${suite}_tests PRIVATE -O0)
endforeach()

if(TARGET sj_gpu_cuda)
  add_executable(saltjoin-gpu-tests)
  target_link_libraries(saltjoin-gpu-tests PRIVATE sj_tests sj_test_support sj_millions_of_rows_tests sj_gpu_cuda)
  add_executable(saltjoin-checked-tests EXCLUDE_FROM_ALL)
  target_link_libraries(saltjoin-checked-tests PRIVATE
    sj_tests sj_test_support sj_millions_of_rows_tests sj_checked_kernels_tests sj_gpu_checked)
  add_test(NAME gpu COMMAND saltjoin-gpu-tests --gtest_brief=1 --gtest_filter=*/Gpu*)
  set_tests_properties(gpu PROPERTIES LABELS gpu SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests.*SKIPPED")
endif()

add_test(NAME gpu-architectures COMMAND "${CMAKE_COMMAND}" -P "${CMAKE_CURRENT_SOURCE_DIR}/gpu_architectures_test.cmake")

# Loaded before a sanitizer's runtime has started, so it cannot use one.
add_library(saltjoin-faults MODULE e2e/faults.cpp)
target_compile_options(saltjoin-faults PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(saltjoin-faults PRIVATE -fno-sanitize=all)
target_link_libraries(saltjoin-faults PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(saltjoin-faults PROPERTIES CXX_VISIBILITY_PRESET default)

# The programs that pose as a GPU pass their self-test once, and the tests that run them find its verdict here.
set(cache_setting "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache")
function(add_card_check name program label)
  add_test(NAME ${name} COMMAND ${program} info --check-gpu)
  set_tests_properties(${name} PROPERTIES LABELS ${label} FIXTURES_SETUP ${program} ENVIRONMENT "${cache_setting}")
endfunction()
add_card_check(hostgpu-self-test saltjoin-hostgpu e2e)

# Any further arguments name the modules to run.
function(add_end_to_end_test name program device)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${ARGN}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tests/e2e")
  set(settings
    "${cache_setting}"
    "PYTHONPATH=${SALTJOIN_PYARROW}/.."
    "SALTJOIN_PROGRAM=${PROJECT_BINARY_DIR}/${program}"
    "SALTJOIN_DEVICE=${device}"
    "SALTJOIN_FAULTS=$<TARGET_FILE:saltjoin-faults>")
  set_tests_properties(${name} PROPERTIES LABELS e2e FIXTURES_REQUIRED ${program} ENVIRONMENT "${settings}")
endfunction()
add_end_to_end_test(e2e-cpu saltjoin cpu)
add_end_to_end_test(e2e-hostgpu saltjoin-hostgpu gpu)
add_subdirectory(ptx)

# Without libFuzzer a fuzzer only replays given inputs, so that every build shows that it compiles, links and runs.
function(add_fuzzer program name)
  add_executable(${program} fuzz/${name}_fuzzer.cpp)
  target_link_libraries(${program} PRIVATE ${ARGN})
  if(SALTJOIN_FUZZ)
    target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${program} PRIVATE fuzz/replay.cpp)
    target_compile_options(${program} PRIVATE -O0)
  endif()
  file(GLOB seeds CONFIGURE_DEPENDS fuzz/${name}_seeds/*)
  add_test(NAME ${name}-fuzzer-seeds COMMAND ${program} ${seeds})
  set_tests_properties(${name}-fuzzer-seeds PROPERTIES LABELS fuzz)
endfunction()
add_fuzzer(saltjoin-fuzz reader sj_test_support sj_gpu_host)
add_fuzzer(saltjoin-fuzz-expressions expression sj_test_support sj_gpu_host sj_cpu sj_plan)
add_fuzzer(saltjoin-fuzz-sql sql sj_plan sj_sql)
add_fuzzer(saltjoin-fuzz-vectors deletion_vector sj_test_support sj_gpu_host sj_delta)

if(SALTJOIN_FUZZ)
  # Only what reads rows, expressions or logs guides the fuzzers, and what surrounds that is left fast.
  foreach(reader saltjoin-fuzz sj_cpu sj_delta sj_exec sj_gpu_host sj_io sj_flags sj_job sj_logical sj_naive sj_optimize
      sj_plan sj_sql sj_text)
    target_compile_options(${reader} PRIVATE -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp)
  endforeach()
  foreach(other sj_report sj_test_support sj_tools)
    target_compile_options(${other} PRIVATE -O2 -fno-sanitize=all)
  endforeach()
endif()

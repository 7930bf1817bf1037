saltjoin_module(tools
  SOURCES
    aggregate_command.cpp command_line.cpp config_file.cpp console.cpp diff_command.cpp failure.cpp gen_command.cpp
    function_lists.cpp help.cpp
    info_command.cpp input_options.cpp inspect_command.cpp job_options.cpp join_command.cpp reported_run.cpp
    root_command.cpp select_command.cpp skew_command.cpp sql_command.cpp table_options.cpp task_command.cpp
    terminal.cpp values.cpp
  USES driver
  LIBRARIES sj_engine sj_gen sj_io sj_output sj_report sj_cluster sj_self_test CLI11::CLI11 tomlplusplus::tomlplusplus)
set_property(SOURCE root_command.cpp PROPERTY COMPILE_DEFINITIONS SALTJOIN_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and CLI11 and the tables are slow to optimise.
target_compile_options(sj_tools PRIVATE $<$<CONFIG:Release>:-O1>)

add_library(sj_main OBJECT highway_timer.cpp main.cpp signals.cpp)
target_link_libraries(sj_main PUBLIC sj_tools sj_output Threads::Threads)

add_executable(saltjoin)
target_link_libraries(saltjoin PRIVATE sj_main sj_gpu)
saltjoin_fix_run_path(saltjoin ${CMAKE_INSTALL_RPATH} "$ORIGIN")

if(SALTJOIN_TESTS AND TARGET sj_gpu_host)
  add_executable(saltjoin-hostgpu)
  target_link_libraries(saltjoin-hostgpu PRIVATE sj_main sj_gpu_host)
endif()

add_subdirectory(manual)

add_executable(saltjoin-manual bash_completion.cpp main.cpp man_page.cpp python_functions.cpp tree.cpp zsh_completion.cpp)
target_link_libraries(saltjoin-manual PRIVATE sj_tools sj_gpu)
target_compile_options(saltjoin-manual PRIVATE -O0)  # It runs once.

set(files saltjoin.1 saltjoin.bash _saltjoin _commands.py _commands.pyi)
add_custom_command(OUTPUT ${files} COMMAND saltjoin-manual DEPENDS saltjoin-manual)
add_custom_target(manual ALL DEPENDS ${files})

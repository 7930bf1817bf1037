# What the wheel holds besides the Python sources. The prefix is the folder of the package.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind REQUIRED CONFIG)
if(NOT TARGET sj_apache_arrow)
  message(FATAL_ERROR "The Python package needs Apache Arrow")
endif()

# nanobind's own sources are compiled here too, and were not written for our warnings.
get_directory_property(our_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN saltjoin ${sources})
target_compile_options(_native PRIVATE ${our_options})
target_link_libraries(_native PRIVATE sj_tools sj_report sj_typed sj_gpu)
target_include_directories(_native SYSTEM PRIVATE "${SALTJOIN_PYARROW}/include")  # For the structs of the C interface.
# Another extension must not take our CUDA runtime for its own, nor we theirs.
target_link_options(_native PRIVATE "LINKER:--exclude-libs,ALL")
set_target_properties(_native PROPERTIES INSTALL_RPATH "$ORIGIN/${SALTJOIN_MODULE_DIR}")

set(generated "${PROJECT_BINARY_DIR}/tools/manual")
install(TARGETS saltjoin)
install(TARGETS _native DESTINATION .)
install(FILES "${generated}/_commands.py" "${generated}/_commands.pyi" DESTINATION .)
install(FILES _saltjoin_command.py DESTINATION ..)

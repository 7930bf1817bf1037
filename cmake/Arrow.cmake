# Finds Apache Arrow C++: an installed one, or else the headers and libraries of a pyarrow wheel. With it come the
# target sj_apache_arrow and the modules that the program loads only when a job needs them.
option(SALTJOIN_ARROW "Build the modules for Parquet, ORC, Arrow and S3 if Apache Arrow is found" ON)
set(SALTJOIN_PYARROW "${PROJECT_SOURCE_DIR}/build/arrow/pyarrow" CACHE PATH "The folder of an unpacked pyarrow wheel")

include(GNUInstallDirs)
set(SALTJOIN_MODULE_DIR "${CMAKE_INSTALL_LIBDIR}/saltjoin")
# dlopen() finds a module through the RUNPATH of its caller: beside it, or below the installed library.
file(RELATIVE_PATH modules_from_program "/${CMAKE_INSTALL_BINDIR}" "/${SALTJOIN_MODULE_DIR}")
set(CMAKE_BUILD_RPATH "$ORIGIN")
set(CMAKE_INSTALL_RPATH "$ORIGIN/saltjoin" "$ORIGIN/${modules_from_program}")

# To make room for the installed RUNPATH, CMake would pad that of the build with empty entries, and the loader takes
# each for the current folder. A library among a job's files would then be loaded. So what is installed has one RUNPATH.
function(saltjoin_fix_run_path target)
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${ARGN}")
endfunction()

function(saltjoin_link_beside_modules)
  foreach(library IN LISTS ARGN)
    get_filename_component(name "${library}" NAME)
    file(CREATE_LINK "${library}" "${PROJECT_BINARY_DIR}/${name}" SYMBOLIC)
  endforeach()
endfunction()

if(SALTJOIN_ARROW)
  find_package(Parquet 27 QUIET)
  file(GLOB wheel_libraries CONFIGURE_DEPENDS "${SALTJOIN_PYARROW}/libparquet.so.*" "${SALTJOIN_PYARROW}/libarrow.so.*")
  if(Parquet_FOUND)
    add_library(sj_apache_arrow INTERFACE)
    target_link_libraries(sj_apache_arrow INTERFACE Parquet::parquet_shared Arrow::arrow_shared)
  elseif(wheel_libraries)
    add_library(sj_apache_arrow INTERFACE)
    target_include_directories(sj_apache_arrow SYSTEM INTERFACE "${SALTJOIN_PYARROW}/include")
    target_link_libraries(sj_apache_arrow INTERFACE ${wheel_libraries})
    saltjoin_link_beside_modules(${wheel_libraries})
    install(FILES ${wheel_libraries} DESTINATION "${SALTJOIN_MODULE_DIR}" OPTIONAL)
  endif()
endif()
# Arrow's S3 file system is a library of its own, which an installed Arrow may lack.
if(Parquet_FOUND)
  find_library(arrow_s3_library arrow_s3 HINTS "${Parquet_DIR}/../.." NO_CACHE)
elseif(wheel_libraries)
  file(GLOB arrow_s3_library CONFIGURE_DEPENDS "${SALTJOIN_PYARROW}/libarrow_s3.so.*")
  saltjoin_link_beside_modules(${arrow_s3_library})
  install(FILES ${arrow_s3_library} DESTINATION "${SALTJOIN_MODULE_DIR}" OPTIONAL)
endif()
if(arrow_s3_library)
  add_library(sj_apache_arrow_s3 INTERFACE)
  target_link_libraries(sj_apache_arrow_s3 INTERFACE ${arrow_s3_library})
endif()
if(NOT TARGET sj_apache_arrow)
  message(STATUS "Building without Apache Arrow: the program will read and write local text files alone")
endif()

add_custom_target(modules)

# Builds lib<name>.so from the .cpp files below the current folder. Its headers are included as "<folder>/file.hpp".
function(saltjoin_loaded_module name)
  cmake_parse_arguments(MODULE "" "" "LIBRARIES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  get_filename_component(folder "${CMAKE_CURRENT_SOURCE_DIR}" NAME)
  set(view "${PROJECT_BINARY_DIR}/modules/${name}")
  file(MAKE_DIRECTORY "${view}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${view}/${folder}" SYMBOLIC)
  add_library(${name} MODULE ${sources})
  target_include_directories(${name} PRIVATE "${view}")
  target_link_libraries(${name} PRIVATE sj_apache_arrow sj_io ${MODULE_LIBRARIES})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
    INSTALL_RPATH_USE_LINK_PATH "${Parquet_FOUND}")
  saltjoin_fix_run_path(${name} "$ORIGIN")
  add_dependencies(modules ${name})
  install(TARGETS ${name} DESTINATION "${SALTJOIN_MODULE_DIR}" OPTIONAL)
endfunction()

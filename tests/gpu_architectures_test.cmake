# The default architectures, for scripts that answer as several versions of nvcc do.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/Cuda.cmake")

function(expect_architectures release known expected)
  set(nvcc "${CMAKE_CURRENT_BINARY_DIR}/nvcc-${release}")
  file(WRITE "${nvcc}" "#!/bin/sh
    if [ $1 = --version ]; then echo 'Cuda compilation tools, release ${release}, V${release}.1'
    else printf 'compute_%s\\n' ${known}; fi")
  file(CHMOD "${nvcc}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  saltjoin_default_gpu_architectures("${nvcc}" chosen)
  if(NOT chosen STREQUAL expected)
    message(SEND_ERROR "nvcc ${release} gets '${chosen}', expected '${expected}'")
  endif()
endfunction()

expect_architectures(11.8 "70 75 80 86 90" "")
expect_architectures(12.4 "70 75 80 86 90" "75-real;80-real;90")
expect_architectures(13.0 "75 80 86 90 100 110 120 121" "75-real;80-real;90;100-real;120")

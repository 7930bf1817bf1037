# The shared library, and what `cmake --install` and CPack put on a machine.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The version script also hides the standard library's templates and the CUDA runtime.
set(exports "${CMAKE_CURRENT_LIST_DIR}/exports.map")
add_library(saltjoin_library SHARED $<TARGET_OBJECTS:sj_driver>)
add_library(saltjoin::saltjoin ALIAS saltjoin_library)
target_link_libraries(saltjoin_library PRIVATE sj_driver sj_gpu)
target_link_options(saltjoin_library PRIVATE "LINKER:--version-script=${exports}")
target_compile_features(saltjoin_library INTERFACE cxx_std_20)
target_include_directories(saltjoin_library INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/host/include>")
# Job and Counters are plain structs, so each minor version has its own ABI.
set_target_properties(saltjoin_library PROPERTIES
  OUTPUT_NAME saltjoin
  EXPORT_NAME saltjoin
  LINKER_LANGUAGE CXX
  LINK_DEPENDS "${exports}"
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

saltjoin_fix_run_path(saltjoin_library ${CMAKE_INSTALL_RPATH} "$ORIGIN")

add_executable(saltjoin-example examples/top_products.cpp)
target_link_libraries(saltjoin-example PRIVATE saltjoin::saltjoin)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/saltjoin")
install(TARGETS saltjoin RUNTIME_DEPENDENCY_SET libraries)
install(TARGETS saltjoin_library EXPORT saltjoin INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY host/include/saltjoin TYPE INCLUDE)
install(EXPORT saltjoin NAMESPACE saltjoin:: FILE saltjoinConfig.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(saltjoinConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/saltjoinConfigVersion.cmake" DESTINATION "${package_dir}")

set(manual "${PROJECT_BINARY_DIR}/tools/manual")
install(FILES "${manual}/saltjoin.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${manual}/saltjoin.bash" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME saltjoin)
install(FILES "${manual}/_saltjoin" DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions")
install(DIRECTORY docs/ TYPE DOC)
install(DIRECTORY examples TYPE DOC)

# Only the .tar.gz gets these. As in a wheel, the C and C++ runtimes are left to the system.
install(RUNTIME_DEPENDENCY_SET libraries
  DESTINATION "${SALTJOIN_MODULE_DIR}" COMPONENT libraries EXCLUDE_FROM_ALL
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/Packages.cmake")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The saltjoin developers")
set(CPACK_PACKAGE_DESCRIPTION "Joins and aggregates CSV, Parquet, ORC and Arrow files. One program serves GPU and CPU nodes.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)

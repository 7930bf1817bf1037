# CPack reads this once for each kind of package. The .deb depends on the distribution's libraries, and the .tar.gz holds
# copies of them.
if(CPACK_GENERATOR STREQUAL "TGZ")
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_folder)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${build_folder}" saltjoin libraries /)
endif()

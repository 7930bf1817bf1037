foreach(module job row engine cpu io report runtime storage exec diagnose driver cluster)
  add_subdirectory(${module})
endforeach()

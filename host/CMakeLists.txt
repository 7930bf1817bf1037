foreach(module job row engine cpu io plan report runtime storage exec diagnose driver cluster)
  add_subdirectory(${module})
endforeach()
add_subdirectory(s3_module)

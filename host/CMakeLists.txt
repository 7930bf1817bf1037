foreach(module
    row job engine json host_rules cpu io tables text output typed delta logical flags optimize sql plan report runtime
    storage exec diagnose diff verdict driver self_test cluster)
  add_subdirectory(${module})
endforeach()
add_subdirectory(s3_module)
if(TARGET sj_apache_arrow)
  add_subdirectory(arrow_module)
endif()

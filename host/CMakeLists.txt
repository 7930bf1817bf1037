foreach(room job row engine cpu io report driver)
  add_subdirectory(${room})
endforeach()

foreach(room job row engine cpu io report driver task)
  add_subdirectory(${room})
endforeach()

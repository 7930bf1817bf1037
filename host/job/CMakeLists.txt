saltjoin_room(job SOURCES checks.cpp message.cpp query.cpp syntax.cpp)
target_include_directories(sj_job PUBLIC ../include)
target_link_libraries(sj_job PUBLIC fmt::fmt)

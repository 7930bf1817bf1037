saltjoin_room(cpu
  SOURCES combiner.cpp engine.cpp expand.cpp grid.cpp groups.cpp parse.cpp records.cpp stops.cpp table.cpp write.cpp
  USES engine
  LIBRARIES hwy::hwy)
set_property(SOURCE stops.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)  # It includes itself.

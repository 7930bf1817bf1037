saltjoin_room(cpu
  SOURCES combiner.cpp engine.cpp expand.cpp grid.cpp groups.cpp parse.cpp records.cpp stops.cpp table.cpp write.cpp
  USES engine
  LIBRARIES hwy::hwy)

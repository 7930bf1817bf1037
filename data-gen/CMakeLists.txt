saltjoin_module(gen
  SOURCES cities.cpp dbbench.cpp files.cpp prices.cpp random.cpp retail.cpp
  USES job
  LIBRARIES Threads::Threads)

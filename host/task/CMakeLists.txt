saltjoin_room(task
  SOURCES cargo.cpp inbox.cpp outbox.cpp plan.cpp salting.cpp serve.cpp tally.cpp wire.cpp work.cpp
  USES job
  LIBRARIES sj_driver sj_report nlohmann_json::nlohmann_json)
# Nothing there is hot, and the JSON library is slow to optimise.
set_property(SOURCE serve.cpp PROPERTY COMPILE_OPTIONS -O0)

saltjoin_room(engine SOURCES arena.cpp memory.cpp plans.cpp USES job row)

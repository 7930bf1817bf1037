saltjoin_module(cluster COLD USES driver LIBRARIES sj_report nlohmann_json::nlohmann_json)
# Nothing there is hot, and the JSON library is slow to optimise.
set_property(SOURCE serve.cpp PROPERTY COMPILE_OPTIONS -O0)

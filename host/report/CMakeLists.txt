saltjoin_module(report USES job LIBRARIES nlohmann_json::nlohmann_json)

saltjoin_module(report COLD USES job LIBRARIES nlohmann_json::nlohmann_json PkgConfig::utf8proc)

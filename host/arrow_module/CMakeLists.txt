saltjoin_loaded_module(saltjoin_arrow LIBRARIES sj_typed PkgConfig::isal nlohmann_json::nlohmann_json)

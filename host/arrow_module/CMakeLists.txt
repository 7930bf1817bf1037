saltjoin_loaded_module(saltjoin_arrow LIBRARIES sj_typed PkgConfig::isal Snappy::snappy nlohmann_json::nlohmann_json)

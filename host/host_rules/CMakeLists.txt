saltjoin_module(host_rules USES engine json
  LIBRARIES PkgConfig::isal PkgConfig::nettle PkgConfig::re2 PkgConfig::utf8proc ${cctz_library})

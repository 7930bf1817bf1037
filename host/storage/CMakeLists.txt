saltjoin_module(storage USES runtime)

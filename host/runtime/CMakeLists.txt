saltjoin_module(runtime USES driver LIBRARIES Threads::Threads)

saltjoin_module(runtime USES engine io LIBRARIES Threads::Threads)

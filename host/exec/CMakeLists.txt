saltjoin_module(exec USES storage LIBRARIES hwy::hwy_contrib)

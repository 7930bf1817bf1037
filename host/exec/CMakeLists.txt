saltjoin_module(exec USES plan storage LIBRARIES hwy::hwy_contrib)

saltjoin_module(diagnose USES exec)

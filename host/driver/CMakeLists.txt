saltjoin_module(driver USES cpu diagnose)

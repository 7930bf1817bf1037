saltjoin_module(driver USES cpu diagnose engine io job plan)

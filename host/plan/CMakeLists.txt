saltjoin_module(plan USES engine io job)

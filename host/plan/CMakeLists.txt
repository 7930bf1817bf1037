saltjoin_module(plan USES engine job)

saltjoin_module(plan COLD USES engine io job typed)

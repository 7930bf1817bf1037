saltjoin_module(engine USES job row)

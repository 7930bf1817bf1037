saltjoin_module(row HEADERS_ONLY)

"""The 22 queries of TPC-H from text files, for saltjoin and for DuckDB."""

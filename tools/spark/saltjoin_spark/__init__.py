"""Runs `saltjoin join`, `saltjoin aggregate` and `saltjoin select` on Apache Spark."""

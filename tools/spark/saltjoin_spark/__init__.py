"""Runs `saltjoin join` and `saltjoin aggregate` on Apache Spark."""

"""Measures saltjoin beside its peers and against its targets: `python3 -m bench --help`."""

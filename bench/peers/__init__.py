"""Programs that saltjoin is timed against. Each runs in a process of its own, given the path of a Task."""

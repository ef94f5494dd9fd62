"""A long run with churn, which looks for leaks: `python -m bench.soak`."""

"""The two engines. Each has ``compute(region, requests)`` for values by feature name."""

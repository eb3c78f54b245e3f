"""The two engines. Each has ``lacks(requests)``, and ``compute(region, requests)`` for values by feature name."""

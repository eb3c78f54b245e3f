"""MRML nodes as the core's values, and the logic. Nothing here imports Qt."""

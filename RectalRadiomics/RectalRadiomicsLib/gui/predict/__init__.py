"""Step 3, and its result."""

"""One small panel for each step, and the result in the view layout."""

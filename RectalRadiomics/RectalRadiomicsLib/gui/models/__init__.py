"""Training, tuning and validating."""

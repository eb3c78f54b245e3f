"""Stored models on a new cohort: validating one, and tuning it."""

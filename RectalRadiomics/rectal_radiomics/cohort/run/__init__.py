"""The resumable run, from a cohort table to a features table."""

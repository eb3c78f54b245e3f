"""A cohort table as a worklist."""

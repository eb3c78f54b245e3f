"""The cohort table, the gate that its patients pass, and the resumable run."""

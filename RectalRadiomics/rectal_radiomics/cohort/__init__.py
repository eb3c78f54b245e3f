"""The patient table, its checks and the resumable run."""

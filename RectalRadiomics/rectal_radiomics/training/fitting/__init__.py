"""A recipe's steps as one pipeline, and the combined model."""

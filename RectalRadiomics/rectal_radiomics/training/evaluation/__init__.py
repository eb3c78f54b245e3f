"""Cross-validation, the comparators, and what a study found."""

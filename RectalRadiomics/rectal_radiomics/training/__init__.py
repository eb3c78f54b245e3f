"""Selection, fitting, validation, tuning and statistics."""

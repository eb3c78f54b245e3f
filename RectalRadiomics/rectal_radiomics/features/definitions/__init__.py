"""The formulas. Each module has a class with what its features share, and a table from name to formula."""

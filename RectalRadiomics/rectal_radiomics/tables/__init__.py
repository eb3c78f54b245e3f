"""Reading, declaring and writing any table."""

"""The layouts, and what their views show."""

"""Protocols, filters, texture matrices, feature definitions and the two engines."""

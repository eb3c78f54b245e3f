"""Completing marks into regions, and regions derived from others."""

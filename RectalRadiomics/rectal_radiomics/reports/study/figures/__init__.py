"""The report's vector figures."""

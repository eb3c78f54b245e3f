"""The report's sections, each a function from a study's result to its paragraphs, tables and figures."""

"""A report as the files that a journal takes: Word, figures, tables and reporting checklists."""

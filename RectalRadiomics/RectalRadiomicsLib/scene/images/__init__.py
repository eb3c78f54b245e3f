"""Which loaded volume is which, and the files that the core reads them from."""

"""One function per verb, shared by the command line and the Python interface."""

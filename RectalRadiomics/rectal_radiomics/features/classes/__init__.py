"""The feature classes. Every file here is imported, and calls ``registry.register`` for each class that it defines."""

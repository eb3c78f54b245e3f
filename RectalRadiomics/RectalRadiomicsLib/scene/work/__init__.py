"""The core's commands in a child process."""

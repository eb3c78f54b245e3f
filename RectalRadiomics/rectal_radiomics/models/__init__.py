"""The model file, prediction, nomogram geometry and the shipped models."""

"""What the module keeps in a scene."""

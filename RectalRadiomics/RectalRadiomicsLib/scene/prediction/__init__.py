"""Models, features and results for the patient on screen."""

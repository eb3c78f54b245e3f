"""The steps that a recipe composes, as scikit-learn estimators whose parameters are the recipe's keys."""

"""From a table as its owner keeps it to the patients, outcome and predictors of a study."""

"""The worklist and its panel."""

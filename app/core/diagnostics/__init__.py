"""How far to trust an answer, and a fit: intervals, outliers, explanations and warnings."""

"""Ways to predict from a space. The union of them is in `recipe`, as an ensemble holds recipes."""

"""Ways to prepare samples and to predict from them: one frozen class a method."""

"""Comparing two versions of a model on samples that neither was fitted on.

`on_samples` and `on_validation` gather both versions' predictions of the same samples, `paired`
decides which errs less, and `differences` says what was changed between them.
"""

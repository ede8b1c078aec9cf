"""From a table as it arrived to numbers: columns, axes, targets and the training set."""

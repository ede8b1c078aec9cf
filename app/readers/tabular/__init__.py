"""From a grid of cells to samples: its layout, headings and numbers."""

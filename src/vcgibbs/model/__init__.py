"""The variance component model: data, prior, conditionals and exact posterior."""

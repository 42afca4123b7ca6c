"""SQL views and comparisons. It only reads runs."""

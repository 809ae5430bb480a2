"""Following rules and recipes, as polars expressions."""

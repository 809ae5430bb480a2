"""Comparing the cells of two tables in plain Python, cheaply enough for every `align`."""

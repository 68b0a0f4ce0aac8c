"""A formula as a graph; the table of operations; NumPy evaluation."""

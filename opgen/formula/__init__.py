"""Formula text to a typed graph; the table of operations; NumPy evaluation."""

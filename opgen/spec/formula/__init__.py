"""Formula text to a graph. The text is parsed with Python's grammar, and never executed."""

"""Shape rules, and the Python reference of InferShape."""

"""A skeleton whose tensors each have a length of their own."""

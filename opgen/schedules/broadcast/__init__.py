"""Elementwise work on tensors that may differ in shape: flat where they do not, and in boxes where they do."""

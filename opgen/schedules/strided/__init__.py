"""Formulas with views, gathers, optional tensors or several stages: each stage reaches its tensors by strides."""

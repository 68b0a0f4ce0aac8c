"""A checked operator: its formula as shaped values, its shape rules, and what both mean in NumPy."""

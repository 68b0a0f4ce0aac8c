"""Walks through one launch of an operator, from the records that the generator reads."""

"""The Python reference of InferShape and of the callbacks, written apart from the templates."""

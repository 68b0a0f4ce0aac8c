"""The strided schedule as a skeleton: the shape rules give its views and look-ups, and the maths is left open."""

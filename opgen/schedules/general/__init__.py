"""The box engine, which reduces and splits along any axes of any shape."""

def reference(x, z):
    return (x - z) ** 2

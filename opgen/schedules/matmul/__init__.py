"""Matrix products on the cube unit, by its basic calls."""

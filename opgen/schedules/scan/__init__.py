"""Running sums, products, maxima and minima along one axis."""

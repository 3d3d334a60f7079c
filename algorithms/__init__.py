"""Graph algorithms of ppi-sweep. They take and return arrays, and never import `sweep`."""

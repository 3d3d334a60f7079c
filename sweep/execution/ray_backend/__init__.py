"""The Ray executor, and the only modules that import Ray."""

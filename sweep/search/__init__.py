"""Which trials to run: parameter spaces, grids, and searches driven by a sampler."""

"""A read-only snapshot of a store, and the functions that compute tables and exports from it."""

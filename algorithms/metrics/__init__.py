"""Scores of modules: on the graph, against a reference, and against another partition."""

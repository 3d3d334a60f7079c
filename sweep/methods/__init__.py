"""Clustering methods: their declaration, parameters, invocation, versions and registry."""

"""The clustering methods, and the refinement that can follow any of them.

Most have a costly step that trials share, such as `admsc.decompose_graph`, and a cheap step that
gives labels, such as `admsc.cluster_graph`.
"""

"""The declarations of the built-in methods. `registry` imports one when a study names it."""

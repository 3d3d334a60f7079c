"""Running a study: validate it, load its inputs, and take it through its stages."""

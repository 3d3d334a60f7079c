"""The result store: plain Parquet, with one writer and any number of readers."""

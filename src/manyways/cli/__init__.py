"""The `manyways` command: thin wrappers over the public functions."""

"""A package, so that no `tests` that another project installs can take its place."""

from manyways.formats.delimited import read_cells  # noqa: F401

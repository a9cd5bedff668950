from manyways.formats.dgt import marked_sentences  # noqa: F401

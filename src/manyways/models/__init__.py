"""The model folder, its recipe and its vocabularies."""

"""App catalogues: a module for each format, on a core that edits a file's text in place."""

"""From a teacher and source text to a small, fast student."""

"""Files to clean, aligned sentence pairs."""

"""Files whose text is translated, and whose other content is kept."""

"""Every acceptable translation of a sentence, the likeliest first."""

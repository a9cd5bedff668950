"""Text from tables, and the metrics that check text against them."""

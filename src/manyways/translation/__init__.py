"""Text in, text out, without PyTorch."""

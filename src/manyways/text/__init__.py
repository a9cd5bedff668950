"""Languages, typography, sentences, protected spans and word alignment, without PyTorch."""

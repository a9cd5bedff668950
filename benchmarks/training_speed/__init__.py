"""Training speed beside Sockeye and Marian. Run it with `make bench-train`."""

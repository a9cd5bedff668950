"""Whole jobs, from files to a model folder."""

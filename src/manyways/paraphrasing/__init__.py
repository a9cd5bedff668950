"""Sampling from a paraphraser, and turning the samples into training targets."""

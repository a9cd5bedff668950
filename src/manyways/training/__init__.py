"""The one trainer: batches, objective, optimiser, checkpoints and the loop."""

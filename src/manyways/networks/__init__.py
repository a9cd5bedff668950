"""The trainable networks and their conversion to the runtime."""

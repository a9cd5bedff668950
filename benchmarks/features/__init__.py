"""The time of every feature, through the command, the Python API and the server."""

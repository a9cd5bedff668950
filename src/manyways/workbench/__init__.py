"""The whole job in a browser: projects, training, and an editor for documents."""

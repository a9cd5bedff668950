Task = None

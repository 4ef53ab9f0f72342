"""The routes under /v1/classes, which the desk is a client of."""

"""The operations shared by the command line, the server and the Python client. Start at `local_backend`."""

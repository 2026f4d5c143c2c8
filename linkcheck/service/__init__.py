"""What the command line, the server and the Python client all call, and the local workers that they start."""

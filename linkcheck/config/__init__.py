"""Finding and merging options, and what this machine offers: trusted certificates and a browser."""

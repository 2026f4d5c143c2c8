"""Loading and merging options (start at `loading`), and finding this machine's CA certificates and browser."""

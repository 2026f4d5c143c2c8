"""Pages that need a browser; start at `running`. Their requests go through the frontier like any other."""

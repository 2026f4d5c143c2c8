"""One streaming writer for each report format."""

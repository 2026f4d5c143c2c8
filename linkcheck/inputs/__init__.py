"""Lists and spreadsheets in, as people really save them."""

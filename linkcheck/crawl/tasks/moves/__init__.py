"""Looking for the pages that dead links have lost. `core.moves` decides which page is which."""

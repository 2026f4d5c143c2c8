"""The data types that all layers share. Start with `findings` (what is stored) and `results` (what users get)."""

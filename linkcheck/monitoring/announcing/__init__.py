"""Deciding who is told what. Start with `reviews`."""

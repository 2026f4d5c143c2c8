"""Recurring checks, deciding what to announce of them, and sending it."""

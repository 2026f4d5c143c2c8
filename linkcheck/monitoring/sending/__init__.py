"""Sending messages by mail, chat and webhook."""

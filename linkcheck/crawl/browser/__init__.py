"""Headless Chromium. It has no network of its own: `tasks.rendering` answers every request that it makes."""

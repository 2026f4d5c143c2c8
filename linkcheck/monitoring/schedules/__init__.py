"""Schedules: their settings, their file, and starting their runs."""

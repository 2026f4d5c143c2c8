"""Unattended checking: `schedules` starts recurring jobs, and `webhooks` reports on jobs that have finished."""

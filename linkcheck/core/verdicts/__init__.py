"""Judging a reply. Start with `statuses.diagnose` for any reply, then `examination.examine` for a successful one."""

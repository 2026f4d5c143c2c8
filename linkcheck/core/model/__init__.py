"""The types that every layer shares: findings, results, jobs, tasks and replies."""

"""What a job's results mean: what changed since the baseline, what is accepted, and whether the job fails."""

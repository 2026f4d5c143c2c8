"""Reading a job's input (`job_inputs`), and storing it as a running job. Start at `submitting`."""

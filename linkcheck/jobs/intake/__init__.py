"""Reading a job's input, and storing it as a running job. Start at `submitting`."""

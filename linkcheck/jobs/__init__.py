"""What is done with jobs, whoever asks: configuring, submitting, closing, comparing and scheduling them."""

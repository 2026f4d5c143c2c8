"""Jobs that run by themselves, and telling people what they found."""

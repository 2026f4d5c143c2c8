"""Documents on disk: which are read, how they get published, and which file a link means."""

"""Extracting links and anchors from documents, on the web or on disk. Start with `registry`, or `links` for HTML."""

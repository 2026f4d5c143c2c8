"""Reading documents for their links and anchors, on the web and on disk alike."""

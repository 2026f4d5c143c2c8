#!/bin/sh
# Starts the browser with 2 GB for each of its processes, so that a page that eats memory crashes its own tab.
# V8's limit is not enough, since it leaves out buffers.
ulimit -d 2000000 2>/dev/null
exec "$BROWSER_PROGRAM" "$@"

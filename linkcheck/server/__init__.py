"""The REST API and the dashboard. Start at `app`, which assembles the routes; `server` runs it."""

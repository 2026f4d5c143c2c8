"""The `linkcheck` command. Start at `main`; `parser` maps each subcommand to the function that handles it."""

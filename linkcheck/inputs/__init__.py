"""Reads URL lists, spreadsheets, JSON and sitemaps into chunks of rows. Start at `files.read_into`.

`archives` and `text_files` choose the reader for a format. `tables` finds a table's header and its URL columns.
"""

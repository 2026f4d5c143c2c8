"""Reads URL lists, spreadsheets and the exports of other programs into chunks of rows. Start at `files.read_into`.

`archives` and `text_files` choose the reader for a format. `tables` finds a table's header and its URL columns, and
`entries` the URLs in one line or cell.
"""

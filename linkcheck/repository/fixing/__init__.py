"""`linkcheck fix`: finds what a faulty link should be, and changes only that link's bytes. Start at `planning.make`.

`local_links` and `web_links` propose fixes, `verifying` tests each one, and `editing` writes the files or a diff.
"""

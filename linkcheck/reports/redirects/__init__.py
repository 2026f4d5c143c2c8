"""Redirects for an audited site's gone pages. Start at `writing.write`.

`gone_pages` reads them from a job, `rules` decides what each redirect may match, and `servers` spells that out.
"""

FILE_ENDINGS = {"csv": ".csv", "nginx": ".nginx.conf", "apache": ".apache.conf", "netlify": ".netlify.txt"}  # by format

"""A job's findings, counted, filtered, searched and sorted on the server, so that the dashboard holds one page of them.

An HTML report has no server, and does the same in `reports/assets/matching.js`. A test holds the two together.
"""

"""The checker's rules, free of I/O: time and randomness come in as arguments. Start with `model`, the shared types.

`verdicts` judges replies, `documents` extracts links, `crawling` picks the URLs to fetch, and `hosts` paces requests.
"""

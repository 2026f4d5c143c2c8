"""Groups of findings that have one cause, and so one mend."""




def twin_key(url: str, text: str) -> tuple[str, str]:
    """What a relative link keeps when its page is shown at another address: its text and its last name."""
    return text, url.rstrip("/").rpartition("/")[2]

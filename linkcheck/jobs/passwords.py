"""Hiding the passwords in a JSON message. A link's text and spelling may hold one, like its URL."""

from typing import Any

from linkcheck.core import urls


def without_passwords(content: Any) -> Any:
    if isinstance(content, list):
        return [*map(without_passwords, content)]
    if isinstance(content, dict):
        return {name: value and without_passwords(value) for name, value in content.items()}
    return urls.without_password(content) if isinstance(content, str) else content

"""The program that `chat` runs. It prints why it failed, or nothing. It never repeats a URL, which holds a token."""

import json
import re
import sys
from typing import Any

from linkcheck.core.urls import addresses

# Apprise can also write to the desktop and the system log, or send a local file. These only make HTTP requests.
SERVICES = (
    *("slack", "workflows", "gchat", "discord", "mmost", "mmosts", "rocket", "rockets", "matrix", "matrixs", "zulip"),
    *("tgram", "wxteams", "nctalk", "nctalks", "signal", "signals", "ntfy", "ntfys", "gotify", "gotifys"),
    *("json", "jsons"),
)


def _service(url: str) -> Any:
    import apprise
    from apprise.plugins import url_to_dict

    parts = url_to_dict(url) or {}  # type: ignore[no-untyped-call]
    scheme = str(parts.get("schema") or url.partition(":")[0]).lower()
    if scheme in ("http", "https"):
        raise ValueError("that URL is not a known chat service's; --webhook posts to any URL")
    if scheme not in (*SERVICES, "workflow", "telegram", "webex"):
        raise ValueError(f"{scheme[:20]}:// is not a chat service; use mailto:ADDRESS or one of {', '.join(SERVICES)}")
    if parts.get("template"):
        raise ValueError("a chat service's URL can't name a template")
    if (service := apprise.Apprise.instantiate(url)) is None:
        raise ValueError(f"a part of the {scheme}:// URL is missing or wrong; Apprise's manual shows its form")
    return service


def _send(service: Any, request: dict[str, Any]) -> str:
    import apprise

    refused, log = [], []

    def refuse_private(event: str, arguments: Any) -> None:
        if event == "socket.connect" and not (isinstance(arguments[1], tuple) and addresses.is_public(arguments[1][0])):
            refused.append(arguments[1])
            raise PermissionError

    if request["public_only"]:
        sys.addaudithook(refuse_private)
    bodies = request["bodies"]
    body = next((each for each in bodies if len(each) < 0.8 * service.body_maxlen), bodies[-1])
    sender = apprise.Apprise(service)
    if sender.notify(body, body_format="text", log_callback=lambda entry, _: log.append(entry.message)):
        return ""
    status = re.search(r"error=(\d{3})", " ".join(log))
    cause = "its address is private" if refused else f"status {status[1]}" if status else "no answer"
    return f"{service.service_name} did not take the message: {cause}"


def main() -> None:
    request = json.load(sys.stdin)
    try:
        services = [*map(_service, request["urls"])]
    except ValueError as error:
        print(error)
        return
    if "bodies" in request:
        print(_send(services[0], request))


if __name__ == "__main__":
    main()

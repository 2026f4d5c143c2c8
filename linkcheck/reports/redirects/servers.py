"""A rule in the words of each server.

nginx and Apache match the request as it was sent. Their decoded path would not do: it changes on the way to an index
file, so a rule for /index.html would catch / as well.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

from linkcheck.reports.redirects.rules import LeftOutError, Rule

_MALFORMED = r"%00|%(?![0-9A-Fa-f]{2})"
_REFUSED_BY_NGINX = re.compile(rf"{_MALFORMED}|(/|%2f)(\.|%2e){{2}}(/|%2f|$)", re.I)
_REFUSED_BY_APACHE = re.compile(rf"{_MALFORMED}|%2f", re.I)
_NO_TEXT_TO_NETLIFY = re.compile(rf"{_MALFORMED}|[*:]|//|^/\.netlify")  # * is a splat, and : starts a placeholder
_LONGEST_FILE_NAME = 255
_PLAIN_PARAMETER = re.compile(r"[A-Za-z_][\w.~-]*=[\w.~-]+", re.A)
_SPECIAL_IN_A_PATTERN = re.compile(r"(?P<encoded>(?:%[0-9A-Fa-f]{2})+)|(?P<operator>[.?*+^|()\[\]])|[^\w/=&%:,@~-]")


@dataclass(frozen=True)
class Server:
    opening: str
    spell: Callable[[Rule], str]


def _nginx(rule: Rule) -> str:
    """Not a `location`, which can't see the query or the host, and would take /view.php?id=8 from its handler."""
    if _REFUSED_BY_NGINX.search(rule.old.path):
        raise LeftOutError("nginx may refuse such a path before it reads any rule")
    subject, host = ("$linkcheck_url", _literal(rule.old.host.rstrip("."))) if rule.names_host else ("$request_uri", "")
    return f'if ({subject} ~ "^{host}{_request_pattern(rule, "$")}") {{ return 301 "{rule.target}"; }}'


def _apache(rule: Rule) -> str:
    if _REFUSED_BY_APACHE.search(rule.old.path) or max(map(len, rule.address.segments)) > _LONGEST_FILE_NAME:
        raise LeftOutError("Apache may refuse such a path before it reads any rule")
    if "?" in rule.target and "%3f" in (rule.old.path + rule.old.query).lower():
        raise LeftOutError("Apache may refuse to redirect an encoded question mark to a query")
    if rule.target.endswith(("&", "?")):
        raise LeftOutError("Apache would drop the & or ? at the end of the successor")
    host = f'RewriteCond %{{HTTP_HOST}} "^{_literal(rule.old.host)}(:[0-9]+)?$" [NC]\n' if rule.names_host else ""
    target = rule.target.replace("%", r"\%")  # %2 would stand for a group of the pattern
    # NE keeps the target from being encoded twice, and QSD drops the old query.
    return (
        f'{host}RewriteCond %{{THE_REQUEST}} "^[A-Z]+ {_request_pattern(rule, " ")}"\n'
        f'RewriteRule ^ "{target}" [R=301,L,NE,QSD]'
    )


def _request_pattern(rule: Rule, end: str) -> str:
    if rule.takes_any_query:
        return rf"{_literal(rule.old.path)}(\?|{end})"
    return _literal(rule.old.path) + (rf"\?{_literal(rule.old.query)}" if rule.old.query else r"\??") + end


def _literal(text: str) -> str:
    """A pattern for just this text. It uses codes such as \\x24, which both servers pass unchanged to PCRE."""

    def escaped(found: re.Match[str]) -> str:
        if found["encoded"]:  # %C3 and %c3 are the same
            return f"(?i:{found[0]})" if re.search("[A-Fa-f]", found[0]) else found[0]
        return "\\" + found[0] if found["operator"] else "".join(f"\\x{byte:02X}" for byte in found[0].encode())

    return _SPECIAL_IN_A_PATTERN.sub(escaped, text)


def _netlify(rule: Rule) -> str:
    old = rule.old
    if _NO_TEXT_TO_NETLIFY.search(old.path):
        raise LeftOutError("Netlify can't match such a path as text")
    parameters = old.query.split("&") if old.query else []
    names = {each.partition("=")[0] for each in parameters}
    if len(names) < len(parameters) or not all(map(_PLAIN_PARAMETER.fullmatch, parameters)):
        raise LeftOutError("Netlify can't match such a query")
    # Netlify ignores a last slash and any further parameters, and may pass the query on to the target.
    may_loop = (rule.successor.host, rule.successor.stem) == (rule.address.host, rule.address.stem)
    if may_loop or rule.neighbours:
        raise LeftOutError("Netlify can't tell it from another page at the same path")
    source = (old.origin if rule.names_host else "") + old.path
    origin, rest = re.split(r"(?<![:/])(?=/)", rule.target, maxsplit=1)
    target = origin + re.sub("[*:]", lambda found: quote(found[0]), rest)
    # Without the !, a file at that path would be served instead, whatever the query.
    return " ".join([source, *parameters, target, "301!" if parameters else "301"])


SERVERS = {
    "nginx": Server("# Include this in the site's `server` block.\nset $linkcheck_url $host$request_uri;", _nginx),
    "apache": Server(
        "# Put this in the site's VirtualHost or .htaccess, above other rules.\nRewriteEngine On", _apache
    ),
    "netlify": Server("# Put this in the site's _redirects file, above other rules.", _netlify),
}

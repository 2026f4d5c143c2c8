"""Names reserved for examples. In a document they are placeholders, unless the options show that they are meant."""

from linkcheck.core import urls
from linkcheck.core.options import host_rules, patterns
from linkcheck.core.options.declarations import Options

_RESERVED = ("example.com", "example.org", "example.net", "example.edu", "example", "invalid", "test")


def is_placeholder(url: str, options: Options) -> bool:
    host = urls.Location(url).host
    domain = next((each for each in _RESERVED if urls.is_under_domain(host, each)), None)
    if domain is None:
        return False
    if domain == "test" and options.allow_private:
        return False  # private networks give their machines such names
    given = [options.base_url or "", *(remap.split(maxsplit=1)[1] for remap in options.remap), *options.hosts]
    is_named = any(urls.is_web(each) and urls.Location(each.lower()).host == host for each in given)
    has_table = host_rules.rule_for(options.hosts, host) is not host_rules.NO_RULE
    return not (is_named or has_table or any(patterns.is_found(pattern, url) for pattern in options.include))

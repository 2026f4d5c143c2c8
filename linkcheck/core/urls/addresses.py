"""The private-address rule: a public URL must not lead the checker into a private network."""

from collections.abc import Sequence
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_CARRY_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::/96"), ip_network("::ffff:0:0/96"))


@lru_cache(maxsize=4096)
def is_public(text: str) -> bool:
    address = ip_address(text.partition("%")[0])
    if isinstance(address, IPv6Address):
        if address.is_site_local:
            return False
        if any(address in network for network in _CARRY_IPV4):
            address = IPv4Address(int(address) & 0xFFFFFFFF)
        else:
            address = address.sixtofour or address
    return address.is_global and not address.is_multicast


def permitted(addresses: Sequence[str], private: bool | None) -> tuple[list[str], bool]:
    """The addresses that a task may connect to, and whether it may go to private ones from now on.

    `private` is None for the first answer about a listed or start URL. If that answer is wholly private, the user
    has named an intranet, and it may lead to others.
    """
    if private is None:
        private = not any(map(is_public, addresses))
    return [address for address in addresses if private or is_public(address)], private


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"

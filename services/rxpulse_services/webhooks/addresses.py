"""Which addresses a webhook may reach. Nothing here touches the network."""

import re
import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

import httpx

from rxpulse_ml.errors import InvalidInputError

Address = IPv4Address | IPv6Address
Networks = Sequence[IPv4Network | IPv6Network]

_HOST_NAME = re.compile(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?")
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# `is_global` passes these, on all or some versions of Python.
_NOT_PUBLIC = [
    ip_network("168.63.129.16/32"),  # Azure's host agent
    ip_network("192.0.0.0/24"),  # protocol assignments
    ip_network("192.88.99.0/24"),  # 6to4 relays
    ip_network("224.0.0.0/4"),  # multicast
    ip_network("2001::/23"),  # protocol assignments, with Teredo
    ip_network("2002::/16"),  # 6to4, which can wrap any IPv4 address
    ip_network("3fff::/20"),  # documentation
]


def read_url(text: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(text)
        host_fits = ":" in url.host or _HOST_NAME.fullmatch(url.raw_host.decode())
        if url.scheme in ("http", "https") and host_fits and (url.port is None or 0 < url.port < 2**16):
            return url
    raise InvalidInputError("A webhook needs a whole address that starts with https:// or http://.")


def spelled_addresses(url: httpx.URL) -> list[Address]:
    """What the host stands for without a look-up, which for most names is nothing."""
    host = url.raw_host.decode().removesuffix(".")
    if host.rpartition(".")[2] == "localhost":
        return [ip_address("127.0.0.1"), ip_address("::1")]
    with suppress(ValueError):
        return [ip_address(host)]
    with suppress(OSError):
        return [ip_address(socket.inet_aton(host))]  # such as 127.1, 0x7f000001 or 2130706433
    return []


def permitted(addresses: Sequence[Address], allowed: Networks) -> list[Address]:
    """Those that may be used. It is an error if there are some and none may."""
    usable = [address for address in addresses if is_permitted(address, allowed)]
    if addresses and not usable:
        raise InvalidInputError(
            f"{addresses[0]} is not a public address. The operator can allow it by adding it to "
            "RXPULSE_WEBHOOK_ALLOWED_NETWORKS."
        )
    return usable


def is_permitted(address: Address, allowed: Networks = ()) -> bool:
    if isinstance(address, IPv6Address) and (address.ipv4_mapped is not None or address in _NAT64):
        address = IPv4Address(address.packed[-4:])  # where the packets really go
    if any(address in network for network in allowed):
        return True
    unicast = address.version == 4 or address in _GLOBAL_UNICAST
    return unicast and address.is_global and not any(address in network for network in _NOT_PUBLIC)

"""Who may call the node, and where it sends."""

import re
import socket
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import (
    IPv4Address,
    IPv4Network,
    IPv6Address,
    IPv6Network,
    ip_address,
    ip_network,
)
from typing import Self

from dentometry.core.errors import UsageError

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network
_TITLE = re.compile(r"[ -\[\]-~]{1,16}")
_DESTINATION = re.compile(r"(.+)@(?:\[(.+)\]|([^:@\s]+)):([0-9]{1,5})")


@dataclass(frozen=True)
class Caller:
    title: str | None
    """None allows any."""
    networks: tuple[Network, ...]
    """Empty allows any."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """`TITLE@ADDRESS`, or either alone."""
        title, at, place = text.strip().rpartition("@")
        if at:
            return cls(checked_title(title), _networks(place))
        if re.fullmatch(r"[0-9]+(\.[0-9]+)+(/.*)?|.*:.*:.*", place):
            return cls(None, _networks(place))
        return cls(checked_title(place), ())

    def may_be_at(self, address: Address) -> bool:
        return not self.networks or any(address in network for network in self.networks)

    def is_it(self, title: str, address: Address) -> bool:
        return self.title in (None, title) and self.may_be_at(address)


ANYBODY = Caller(None, ())


@dataclass(frozen=True)
class Destination:
    title: str
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _DESTINATION.fullmatch(text)
        if not (match and 0 < int(match[4]) < 2**16):
            raise UsageError(
                f"--send-to takes AE@HOST:PORT, such as ORTHANC@127.0.0.1:4242, not '{text}'"
            )
        return cls(checked_title(match[1]), match[2] or match[3], int(match[4]))

    def __str__(self) -> str:
        return f"{self.title}@{host_and_port(self.host, self.port)}"


def checked_title(text: str) -> str:
    if not _TITLE.fullmatch(text.strip()):
        raise UsageError(f"an AE title is 1 to 16 ASCII characters, without \\, not '{text}'")
    return text.strip()


def host_and_port(host: object, port: int) -> str:
    return f"[{host}]:{port}" if ":" in str(host) else f"{host}:{port}"


def address_of(text: str) -> Address:
    """A socket that listens on `::` gives an IPv4 caller an IPv6 address."""
    address = ip_address(text)
    return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address


def addresses_of(host: str) -> list[Address]:
    """IPv4 first."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise UsageError(f"'{host}' is neither an address nor a known host") from None
    return sorted((address_of(str(entry[4][0])) for entry in found), key=lambda one: one.version)


def _networks(place: str) -> tuple[Network, ...]:
    with suppress(ValueError):
        return (ip_network(place, strict=False),)
    # The resolver would take "10.1.5" for 10.1.0.5.
    if re.fullmatch(r"[0-9.]*|.*[/:].*", place):
        raise UsageError(f"'{place}' is neither an address nor a network such as 10.0.5.0/24")
    return tuple(map(ip_network, addresses_of(place)))

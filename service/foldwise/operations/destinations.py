"""Where a webhook may go. A caller must not be able to reach the service's own network by it."""

import socket
from ipaddress import IPv6Address, ip_address

import httpx

from foldwise.errors import InvalidInput, quoted


def read_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
        is_sound = url.scheme in ("http", "https") and url.host and 0 < _port(url) < 2**16
    except httpx.InvalidURL, ValueError:
        is_sound = False
    if not is_sound or url.userinfo:
        raise InvalidInput(
            "invalid_webhook",
            "`webhook.url` must be an http or https URL with a host, and no user or password.",
        )
    return url


def resolve(url: httpx.URL, allowed_hosts: str) -> list[str]:
    """The addresses to connect to, with no second look-up. Raises `OSError` if there is none."""
    try:
        found = socket.getaddrinfo(url.raw_host, _port(url), type=socket.SOCK_STREAM)
    except UnicodeError as error:
        raise OSError(error) from None
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    host = f"[{url.host}]" if ":" in url.host else url.host
    allowed = allowed_hosts.lower().replace(",", " ").split()
    is_allowed = not {url.host, host, f"{host}:{_port(url)}"}.isdisjoint(allowed)
    if not (is_allowed or all(map(is_public, addresses))):
        raise InvalidInput(
            "webhook_not_allowed",
            f"{quoted(url.host)} is a private or loopback address. The operator can allow it in "
            "FOLDWISE_WEBHOOK_ALLOW_HOSTS.",
        )
    return addresses


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if address.is_site_local:
            return False
        address = address.ipv4_mapped or address.sixtofour or address
    return address.is_global and not (address.is_multicast or address.is_reserved)


def _port(url: httpx.URL) -> int:
    return (443 if url.scheme == "https" else 80) if url.port is None else url.port

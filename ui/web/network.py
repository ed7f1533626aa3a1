"""Where on the home network to listen. Finding that out sends nothing to anyone."""

import errno
import os
import socket
from ipaddress import IPv4Address, IPv4Network

import ifaddr

from ...models.errors import LeafturnError

USUAL_PORT = 8573
HOME_NETWORKS = [IPv4Network(text) for text in ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")]  # likeliest first
# Parts of the names of adapters that lead to containers, virtual machines and VPNs, where no tablet is.
VIRTUAL = (
    "docker",
    "br-",
    "bridge",
    "veth",
    "virbr",
    "lxc",
    "vmnet",
    "vbox",
    "virtual",
    "vmware",
    "tun",
    "tap",
    "wg",
    "vpn",
)


def home_address() -> str:
    """This computer's. A public address is never chosen."""
    found = [
        (rank, entry.ip)
        for adapter in ifaddr.get_adapters()
        if not any(word in adapter.nice_name.lower() for word in VIRTUAL)
        for entry in adapter.ips
        for rank, network in enumerate(HOME_NETWORKS)
        if isinstance(entry.ip, str) and IPv4Address(entry.ip) in network
    ]
    if not found:
        raise LeafturnError("This computer is on no home network. Join the tablet's Wi-Fi, and try again.")
    return min(found, key=lambda pair: pair[0])[1]


def listening_socket(address: str | None, port: int | None) -> socket.socket:
    """On that one address. With no `port` it has the usual one, or any other if a second leafturn holds that."""
    address = _checked(address or os.environ.get("LEAFTURN_ADDRESS") or home_address())
    try:
        return socket.create_server((address, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None and error.errno in (errno.EADDRINUSE, errno.EACCES):  # Windows reserves ports at random
            return listening_socket(address, 0)
        cause = (error.strerror or str(error)).partition(" (while")[0]  # os.strerror knows none of Windows' for sockets
        raise LeafturnError(f"Cannot listen at {address}:{port or USUAL_PORT}: {cause}.") from error


def _checked(address: str) -> str:
    try:
        if not IPv4Address(address).is_unspecified:
            return address
    except ValueError:
        pass
    raise LeafturnError(f"'{address}' is no address to listen at. Give one of this computer's, such as 192.168.1.20.")

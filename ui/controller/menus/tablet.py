"""The menu that pairs a tablet, and lists those that are paired."""

from ...library.devices import Device
from ...wording import day_of
from ..commands import RemoveDevice, Show, StopSharing, Topic
from ..sharing import Sharing
from ..snapshot import Button, Menu, Row

TITLE = "Show on a tablet"
TABLET_ROW = Row(TITLE, Show(Topic.TABLET), icon="tablet")
UNENCRYPTED = "The network carries the pages unencrypted, so use only one that you trust."


def tablet_menu(sharing: Sharing) -> Menu:
    rows = _invitation_rows(sharing)
    if devices := sharing.devices.paired():
        rows += [Row("Paired", heading=True), *(_device_row(each, each.id in sharing.connected) for each in devices)]
    stop = Button("Stop sharing", StopSharing(), "power")
    again = Button("Try again", Show(Topic.TABLET), "rotate-cw")
    return Menu(TITLE, tuple(rows), buttons=(stop if sharing.wanted else again,))


def device_history(device: Device) -> str:
    return f"Paired {day_of(device.paired)}, last used {day_of(device.used)}"


def _invitation_rows(sharing: Sharing) -> list[Row]:
    invitation = sharing.invitation
    if invitation is None:
        return [Row(sharing.failure, icon="triangle-alert") if sharing.failure else Row("Starting…")]
    return [
        Row("", qr=invitation.link),
        Row("Point the tablet's camera at this, on the same Wi-Fi.", icon="scan-qr-code"),
        Row(f"Or open {invitation.address} and type {invitation.typed_code}", icon="keyboard"),
        Row("", detail=UNENCRYPTED, icon="lock-open"),
    ]


def _device_row(device: Device, connected: bool) -> Row:
    remove = Button("Remove", RemoveDevice(device.id), "x")
    return Row(device.name, None, "Connected" * connected, "tablet", device_history(device), buttons=(remove,))

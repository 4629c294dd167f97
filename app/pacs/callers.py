"""Who may call the DICOM listener."""

from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_network

from app.errors import ChestscribeError
from app.settings import Settings

_LONGEST_AE_TITLE = 16
_FORM = "List each as TITLE@address, such as PACS@10.0.0.5,CR1@10.0.7.0/24."


@dataclass(frozen=True)
class Caller:
    ae_title: str
    network: IPv4Network | IPv6Network


def parse_callers(listed: str) -> list[Caller]:
    entries = [entry.strip() for entry in listed.replace(";", ",").split(",") if entry.strip()]
    if not entries:
        raise ChestscribeError(f"The DICOM listener needs CHESTSCRIBE_DICOM_CALLERS. {_FORM}")
    return [_parse(entry) for entry in entries]


def describe_listener(settings: Settings) -> str:
    if not settings.dicom_port:
        return "C-STORE is off. STOW-RS is on."
    callers = parse_callers(settings.dicom_callers)
    if settings.dicom_host == "127.0.0.1" and not any(c.network.is_loopback for c in callers):
        raise ChestscribeError(
            "The DICOM listener is on 127.0.0.1, where no listed caller can reach it. "
            "Set CHESTSCRIBE_DICOM_HOST to this machine's address, or to 0.0.0.0."
        )
    where = f"{settings.dicom_ae_title}@{settings.dicom_host}:{settings.dicom_port}"
    return f"{where} admits {', '.join(f'{c.ae_title}@{c.network}' for c in callers)}."


def _parse(entry: str) -> Caller:
    title, _, address = (part.strip() for part in entry.rpartition("@"))
    try:
        if 0 < len(title) <= _LONGEST_AE_TITLE:
            return Caller(title, ip_network(address, strict=False))
    except ValueError:
        pass
    raise ChestscribeError(f"CHESTSCRIBE_DICOM_CALLERS cannot hold {entry!r}. {_FORM}")

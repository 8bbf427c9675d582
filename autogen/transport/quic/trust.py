"""Why a certificate is not trusted. This only explains: qh3 decides, and says little."""

import ipaddress
import time
from typing import NamedTuple

from .addresses import is_numeric


class CertificateInfo(NamedTuple):
    """Holds what the explanations need from a certificate. Times are Unix seconds."""

    self_signed: bool
    not_valid_before: int
    not_valid_after: int
    names: list[str]
    """The host names and IP addresses that it is for, in lower case."""


def explain_distrust(certificate: CertificateInfo, host: str) -> str:
    """Finish the sentence "the server's certificate ..." for a client without a fingerprint."""
    if certificate.self_signed:
        return "is self-signed, so it needs the whole join string, with its fingerprint"
    if fault := find_fault(certificate, host):
        return fault
    if time.time() < certificate.not_valid_before:
        return "is not valid yet: check this machine's clock"
    return (
        "is not from a trusted authority: the server must send its full chain, and "
        "a private authority needs connect(..., trust=)"
    )


def find_fault(certificate: CertificateInfo, host: str) -> str | None:
    """Return what makes a certificate useless for a host, whoever vouches for it."""
    if time.time() > certificate.not_valid_after:
        day = time.strftime("%Y-%m-%d", time.gmtime(certificate.not_valid_after))
        return f"expired on {day}"
    if _names_for(host).isdisjoint(certificate.names):
        return f"is not for {host}, but for {', '.join(certificate.names) or 'no host'}"
    return None


def _names_for(host: str) -> set[str]:
    if is_numeric(host):
        return {str(ipaddress.ip_address(host))}
    name = host.lower().rstrip(".")
    return {name, f"*.{name.partition('.')[2]}"}

"""Why a certificate is not trusted. This only explains: qh3 decides, and says little."""

from __future__ import annotations

import ipaddress
import re
import time

from qh3._hazmat import Certificate

from .addresses import is_numeric

_ALTERNATIVE_NAME = re.compile(r"(DNSName|IPAddress)\((.*)\)")


def explain_distrust(certificate: Certificate, host: str) -> str:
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


def find_fault(certificate: Certificate, host: str) -> str | None:
    """Return what makes a certificate useless for a host, whoever vouches for it."""
    if time.time() > certificate.not_valid_after:
        day = time.strftime("%Y-%m-%d", time.gmtime(certificate.not_valid_after))
        return f"expired on {day}"
    names = _names(certificate)
    if _names_for(host).isdisjoint(names):
        return f"is not for {host}, but for {', '.join(names) or 'no host'}"
    return None


def _names(certificate: Certificate) -> list[str]:
    names = []
    for entry in certificate.get_subject_alt_names():
        if match := _ALTERNATIVE_NAME.fullmatch(entry.decode(errors="replace")):
            kind, name = match.groups()
            if kind == "IPAddress":
                name = _read_ip_address(name)
            names.append(name.lower())
    return names


def _read_ip_address(text: str) -> str:
    """qh3 gives its bytes in hexadecimal, between colons."""
    try:
        return str(ipaddress.ip_address(bytes.fromhex(text.replace(":", ""))))
    except ValueError:
        return text


def _names_for(host: str) -> set[str]:
    if is_numeric(host):
        return {str(ipaddress.ip_address(host))}
    name = host.lower().rstrip(".")
    return {name, f"*.{name.partition('.')[2]}"}

"""A certificate authority of the tests' own."""

import ipaddress
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from autogen.transport.quic.addresses import is_numeric
from autogen.transport.quic.certificates import Credentials


def issue(name, issuer=None, *, key=None, is_authority=False, since=-2, days=1):
    key = key or ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    builder = x509.CertificateBuilder(
        issuer_name=issuer.chain[0].subject if issuer else subject,
        subject_name=subject,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=datetime.now(UTC) + timedelta(days=since),
        not_valid_after=datetime.now(UTC) + timedelta(days=days),
    ).add_extension(x509.BasicConstraints(is_authority, None), critical=True)
    if not is_authority:
        host = x509.DNSName(name)
        if is_numeric(name):
            host = x509.IPAddress(ipaddress.ip_address(name))
        names = x509.SubjectAlternativeName([host])
        builder = builder.add_extension(names, critical=False)
    certificate = builder.sign(issuer.key if issuer else key, hashes.SHA256())
    return Credentials([certificate, *(issuer.chain[:-1] if issuer else [])], key)

"""Makes or loads a server's certificate and its private key."""

import os
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes

_PEM = serialization.Encoding.PEM
_CURVES = (ec.SECP256R1, ec.SECP384R1)
# Clients check only the fingerprint, so use RFC 5280's date for "never expires".
_FOR_EVER = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)


class Credentials(NamedTuple):
    """Holds a certificate chain, the server's own first, and its private key."""

    chain: list[x509.Certificate]
    key: PrivateKeyTypes

    @property
    def fingerprint(self) -> str:
        """The SHA-256 of the server's certificate, in hexadecimal."""
        return self.chain[0].fingerprint(hashes.SHA256()).hex()

    @property
    def is_self_signed(self) -> bool:
        """Whether the server's certificate is its own issuer."""
        return self.chain[0].issuer == self.chain[0].subject

    @property
    def certificate_der(self) -> bytes:
        """The server's certificate in DER format."""
        return self.chain[0].public_bytes(serialization.Encoding.DER)

    @property
    def chain_pem(self) -> bytes:
        """The whole chain in PEM format."""
        return b"".join(certificate.public_bytes(_PEM) for certificate in self.chain)

    @property
    def key_pem(self) -> bytes:
        """The private key in PEM format, without a password."""
        return self.key.private_bytes(
            _PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )


def choose_credentials(
    identity: str | os.PathLike[str] | None,
    certificate: str | os.PathLike[str] | None,
    key: str | os.PathLike[str] | None,
) -> Credentials:
    """Return what these arguments of `listen` ask for."""
    if certificate is not None and identity is not None:
        raise ValueError("give either identity or certificate, not both")
    if certificate is not None:
        return _load(Path(certificate), Path(key or certificate))
    if key is not None:
        raise ValueError("key needs the certificate that it belongs to")
    return self_signed() if identity is None else _load_or_create(Path(identity))


def self_signed() -> Credentials:
    """Make a new key, and a certificate for it that never expires."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "autogen server")])
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=datetime.now(UTC),
        not_valid_after=_FOR_EVER,
    ).sign(key, hashes.SHA256())
    return Credentials([certificate], key)


def _load_or_create(path: Path) -> Credentials:
    """Load the self-signed certificate in a file, which is made if it isn't there."""
    if not path.exists():
        made = self_signed()
        try:
            _create_private(path, made.chain_pem + made.key_pem)
        except OSError as error:
            raise OSError(
                error.errno, f"cannot keep the identity in {path}: {error.strerror}"
            ) from None
    credentials = _load(path, path)
    if os.name == "posix" and path.stat().st_mode & 0o077:
        raise PermissionError(
            f"other users have access to the private key in {path}: run `chmod 600` "
            "on it, or delete it to get a new identity and join string"
        )
    return credentials


def _load(certificate: Path, key: Path) -> Credentials:
    try:
        chain = x509.load_pem_x509_certificates(_read(certificate))
    except ValueError:
        raise ValueError(f"{certificate} holds no certificate in PEM format") from None
    try:
        private = serialization.load_pem_private_key(_read(key), password=None)
    except TypeError:
        raise ValueError(
            f"the key in {key} has a password: remove it with `openssl pkey`"
        ) from None
    except (ValueError, UnsupportedAlgorithm):
        raise ValueError(f"{key} holds no private key in PEM format") from None
    if not _is_supported(private):
        raise ValueError(
            f"the key in {key} is of an unsupported kind: use ECDSA with P-256 or "
            "P-384, or RSA with 2,048 to 4,096 bits"
        )
    if private.public_key() != chain[0].public_key():
        raise ValueError(
            f"the key in {key} does not belong to the first certificate in {certificate}"
        )
    return Credentials(chain, private)


def _is_supported(key: PrivateKeyTypes) -> bool:
    if isinstance(key, rsa.RSAPrivateKey):
        return 2048 <= key.key_size <= 4096
    return isinstance(key, ec.EllipticCurvePrivateKey) and type(key.curve) in _CURVES


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise OSError(error.errno, f"cannot read {path}: {error.strerror}") from None


def _create_private(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, for its owner alone from the first byte."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        try:
            # A link never replaces a file, so if two servers race, the first wins.
            os.link(draft, path)
        except FileExistsError:
            pass
        except OSError:  # The file system has no links.
            os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)

"""TLS 1.2 or later, for receiving and for sending."""

import ssl
from dataclasses import dataclass
from pathlib import Path

from dentometry.core.errors import UsageError


@dataclass(frozen=True)
class Tls:
    certificate: Path | None = None
    key: Path | None = None
    """By default it is in the certificate's file."""
    authority: Path | None = None
    """Whose signature the peers' certificates must bear."""

    def __post_init__(self) -> None:
        if self.key and not self.certificate:
            raise UsageError("--tls-key needs its certificate. Add --tls-cert.")

    def for_receiving(self) -> ssl.SSLContext | None:
        if self.certificate is None:
            return None
        context = self._context(ssl.Purpose.CLIENT_AUTH)
        if self.authority:
            context.verify_mode = ssl.CERT_REQUIRED
        context.num_tickets = 0  # Some callers take a ticket for data, and wait for the rest.
        return context

    def for_sending(self) -> ssl.SSLContext:
        """It checks the certificate and the host's name. With no authority, the system's count."""
        return self._context(ssl.Purpose.SERVER_AUTH)

    def _context(self, purpose: ssl.Purpose) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(purpose, cafile=self.authority)
            if self.certificate:
                context.load_cert_chain(self.certificate, self.key)
        except OSError as error:
            raise UsageError(
                f"the TLS files cannot be used ({error.strerror}). "
                "They must be PEM files, and the key must be the certificate's."
            ) from None
        context.minimum_version = ssl.TLSVersion.TLSv1_2
        return context

"""Who may use the server."""

import ipaddress
import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Access:
    token: str | None = None

    @classmethod
    def for_address(cls, host: str, token: str | None) -> Access:
        if not (token or _is_loopback(host)):
            raise ValueError(
                f"Other machines could reach a server on {host}, so it needs a token. Set "
                "SPACY_EHIAN_TOKEN, or give --token."
            )
        return cls(token or None)

    def allows_host(self, header: str) -> bool:
        """Without a token, a site could point its own name at the loopback address."""
        try:
            name = urlsplit(f"//{header}").hostname or ""
        except ValueError:
            return False
        return self.token is not None or ("@" not in header and _is_loopback(name))

    def allows_client(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        return self.token is None or (
            scheme.lower() == "bearer"
            and secrets.compare_digest(given.encode(), self.token.encode())
        )


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False

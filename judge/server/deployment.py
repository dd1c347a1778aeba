"""The site's mode, address and secrets. This module does not import Django."""

import hmac
import ipaddress
import secrets
import socket
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from judge.config import Variable, get_data_directory
from judge.errors import UsageError
from judge.util.files import write_atomically

SETTINGS_MODULE = "judge.server.settings"
MAX_REQUEST_BYTES = 8_000_000  # 1 MB of code with every character escaped in JSON, or a small notebook


@dataclass(frozen=True)
class Deployment:
    """How the site is served. Either `public_url` or `plain_http` makes it multi-user."""

    host: str = "127.0.0.1"
    port: int = 8000
    public_url: str = ""
    plain_http: bool = False

    @classmethod
    def from_options(cls, host: str, public_url: str | None, plain_http: bool) -> Deployment:
        """Validate the options of `judge serve`. Raise `UsageError` for a contradictory or unsafe combination."""
        if public_url and plain_http:
            raise UsageError("Pass --public-url or --plain-http, not both.")
        if not public_url and not plain_http and not _is_loopback(host):
            raise UsageError(
                f"--host {host} is not a loopback address, so passwords need TLS. Run the site behind a TLS proxy and "
                "pass --public-url https://HOSTNAME, or pass --plain-http on a trusted network."
            )
        return cls(host, public_url=_parse_origin(public_url) if public_url else "", plain_http=plain_http)

    @classmethod
    def from_environment(cls) -> Deployment:
        """Read the variables that `to_environment` returns."""
        public_url = Variable.PUBLIC_URL.read()
        return cls(
            Variable.SITE_HOST.read() or cls.host,
            int(Variable.SITE_PORT.read() or cls.port),
            _parse_origin(public_url) if public_url else "",
            Variable.PLAIN_HTTP.read().lower() in ("1", "true", "t", "yes", "y", "on"),
        )

    def to_environment(self, port: int) -> dict[str, str]:
        """Return the variables from which Django's settings rebuild this deployment, bound to `port`."""
        return {
            "DJANGO_SETTINGS_MODULE": SETTINGS_MODULE,
            Variable.SITE_HOST: self.host,
            Variable.SITE_PORT: str(port),
            Variable.PUBLIC_URL: self.public_url,
            Variable.PLAIN_HTTP: str(int(self.plain_http)),
        }

    @property
    def is_multi_user(self) -> bool:
        """Whether the site serves a class, with an account for each user."""
        return bool(self.public_url or self.plain_http)

    @property
    def url(self) -> str:
        """The URL at which users reach the site."""
        host = socket.gethostname() if self.host in ("", "0.0.0.0", "::") else self.host
        return self.public_url or f"http://{f'[{host}]' if ':' in host else host}:{self.port}"

    @property
    def data_directory(self) -> Path:
        """The site's directory, created on first use. A class shares no file with its instructor's own practice."""
        directory = get_data_directory() / ("class" if self.is_multi_user else "site")
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        return directory

    def load_login_token(self) -> str:
        """Return the token that a single-user site displays.

        `JUDGE_TOKEN` may hold the user's token for a course's site, so it is never displayed. When it is set, the
        displayed token is derived from it, so that changing the variable revokes both.
        """
        stored_token = self.load_or_create_secret("token", 24)
        if configured_token := Variable.TOKEN.read().strip():
            return hmac.new(stored_token.encode(), configured_token.encode(errors="replace"), "sha256").hexdigest()
        return stored_token

    def load_or_create_secret(self, file_name: str, byte_count: int) -> str:
        """Return the secret in `file_name`, first writing `byte_count` random bytes in hex if the file is missing."""
        path = self.data_directory / file_name
        if not path.exists():
            write_atomically(path, secrets.token_hex(byte_count).encode(), mode=0o600)
        secret = path.read_text().strip()
        if len(secret) < byte_count:
            raise UsageError(f"{path} is truncated. Restore it, or delete it to generate a new secret.")
        return secret


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _parse_origin(url: str) -> str:
    """Return `url` as a browser sends it in the Origin header. Raise `UsageError` unless it is HTTPS with no path."""
    try:
        parts = urlsplit(url.strip().lower())
        if parts.scheme == "https" and parts.hostname and parts.port != 0 and parts.path in ("", "/"):
            return f"https://{parts.netloc.removesuffix(':443')}"
    except ValueError:
        pass
    raise UsageError(f"The public URL must be like https://judge.example.edu, with no path; got {url!r}.")

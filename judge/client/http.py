"""Calls a site's `/api/v1` over HTTP, with retries. Responses are untrusted: size-limited and schema-checked."""

import logging
import ssl
import time
from dataclasses import dataclass
from http import HTTPStatus
from typing import Self
from urllib.parse import urlsplit

import httpx
import msgspec

from judge.client.schemas import AccountPayload, ErrorPayload, PendingPayload, ProblemPayload, SubmissionPayload
from judge.errors import JudgeError, UsageError
from judge.results.model import Result

MAX_RESPONSE_BYTES = 20_000_000
# The connect timeout includes the TLS handshake, to which a plain HTTP server may never respond.
TIMEOUT = httpx.Timeout(90, connect=5)
RETRY_DELAYS = (0.2, 1, 3)
# Once the site may have stored a submission, wait out a restart: running the command again could cost an attempt.
RESTART_RETRY_DELAYS = (*RETRY_DELAYS, *(3,) * 10)
_RETRY_TIMEOUT_SECONDS = 120
_POLL_INTERVAL_SECONDS = 0.5
_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
_DEFAULT_PORTS = {"http": 80, "https": 443}

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _ApiResponse:
    """A complete HTTP response."""

    status: int
    body: bytes


class ApiClient:
    """A connection to one site. It follows no redirects, so the token cannot be sent to another host."""

    def __init__(self, origin: str, token: str) -> None:
        if not (token.isascii() and token.isprintable()):
            raise UsageError(f"The token contains invalid characters. Copy it again from {origin}/account/.")
        self._origin = origin
        self._may_have_stored_submission = False
        self._client = httpx.Client(
            base_url=f"{origin}/api/v1/",
            headers={
                "Authorization": f"Bearer {token}",
                "Content-Type": "application/json",
                "Accept-Encoding": "identity",  # the size limit applies to the bytes received
            },
            timeout=TIMEOUT,
            verify=ssl.create_default_context(),  # the system's certificates include an institution's own
            trust_env=urlsplit(origin).hostname not in _LOOPBACK_HOSTS,  # a proxy cannot reach this machine's loopback
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def get_account(self) -> AccountPayload:
        """Return the account that owns the token."""
        return self._decode_body(self._request_with_retries("GET", "account"), AccountPayload)

    def list_problems(self) -> list[ProblemPayload]:
        """Return the problems that the account can see."""
        return self._decode_body(self._request_with_retries("GET", "problems"), list[ProblemPayload])

    def submit(self, payload: SubmissionPayload) -> Result:
        """Send a submission, and poll until it is judged."""
        response = self._request_with_retries("POST", "submissions", msgspec.json.encode(payload))
        self._may_have_stored_submission = True
        while response.status == HTTPStatus.ACCEPTED:
            time.sleep(_POLL_INTERVAL_SECONDS)
            response = self._request_with_retries(
                "GET", f"submissions/{self._decode_body(response, PendingPayload).id}"
            )
        self._may_have_stored_submission = False
        try:
            return Result.from_dict(self._decode_body(response, dict))
        except msgspec.ValidationError as error:
            raise self._create_schema_error(error) from None

    def _request_with_retries(self, method: str, path: str, body: bytes | None = None) -> _ApiResponse:
        """Return a successful response, retrying transient failures. Raise `UsageError` or `JudgeError` otherwise."""
        deadline = time.monotonic() + _RETRY_TIMEOUT_SECONDS
        retry_count = 0
        while True:
            try:
                response = self._send_request(method, path, body)
            except httpx.TransportError as error:
                _logger.debug("%s %s failed: %r", method, path, error)
                was_sent = not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError)
                self._may_have_stored_submission |= was_sent and body is not None
                delays = self._get_retry_delays(error)
                if retry_count >= len(delays) or time.monotonic() > deadline:
                    raise JudgeError(self._describe_transport_error(error)) from None
                time.sleep(delays[retry_count])
                retry_count += 1
            else:
                self._raise_for_status(response)
                return response

    def _send_request(self, method: str, path: str, body: bytes | None) -> _ApiResponse:
        with self._client.stream(method, path, content=body) as response:
            _logger.debug("%s %s: status %d", method, response.url, response.status_code)
            if response.status_code in (HTTPStatus.BAD_GATEWAY, HTTPStatus.GATEWAY_TIMEOUT):
                raise httpx.RemoteProtocolError(f"its proxy responded with status {response.status_code}")
            content = bytearray()
            for chunk in response.iter_raw():
                content += chunk
                if len(content) > MAX_RESPONSE_BYTES:
                    raise JudgeError(f"The response of {self._origin} exceeds {MAX_RESPONSE_BYTES // 10**6} MB.")
            return _ApiResponse(response.status_code, bytes(content))

    def _get_retry_delays(self, error: httpx.TransportError) -> tuple[float, ...]:
        if self._may_have_stored_submission:
            return RESTART_RETRY_DELAYS
        return () if isinstance(error, httpx.TimeoutException) or _is_tls_error(error) else RETRY_DELAYS

    def _describe_transport_error(self, error: httpx.TransportError) -> str:
        message = f"Cannot reach {self._origin}: {str(error).rstrip('.') or type(error).__name__}."
        if self._may_have_stored_submission:
            return f"{message} The site may have stored the submission: check its history before submitting again."
        scheme, _, authority = self._origin.partition("://")
        if scheme == "https" and (isinstance(error, httpx.ConnectTimeout) or _is_tls_error(error)):
            return f"{message} Check the URL and the certificate. If the site has no TLS, use http://{authority}."
        return message

    def _raise_for_status(self, response: _ApiResponse) -> None:
        if response.status < HTTPStatus.MULTIPLE_CHOICES:
            return
        if response.status == HTTPStatus.UNAUTHORIZED:
            raise UsageError(
                f"{self._origin} rejected the token. Get a new one from {self._origin}/account/, and run `judge login`."
            )
        try:
            message = msgspec.json.decode(response.body, type=ErrorPayload).error
        except msgspec.DecodeError, UnicodeError, RecursionError:
            message = f"{self._origin} responded with status {response.status}. Check the URL and its scheme."
        raise (JudgeError if response.status >= HTTPStatus.INTERNAL_SERVER_ERROR else UsageError)(message)

    def _decode_body[T](self, response: _ApiResponse, body_type: type[T]) -> T:
        try:
            return msgspec.json.decode(response.body, type=body_type)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise self._create_schema_error(error) from None

    def _create_schema_error(self, error: Exception) -> JudgeError:
        return JudgeError(f"The response of {self._origin} does not match this release's API: {error}.")


def parse_origin(url: str) -> str:
    """Return the origin of any URL of a site. The default scheme is HTTPS, or HTTP for a loopback host."""
    url = url.strip()
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
        scheme = parts.scheme or ("http" if parts.hostname in _LOOPBACK_HOSTS else "https")
        authority = parts.netloc.rpartition(":")[0] if parts.port == _DEFAULT_PORTS[scheme] else parts.netloc
        origin = f"{scheme}://{authority}".lower()
        if httpx.URL(origin).host and "@" not in authority and " " not in authority:
            return origin
    except ValueError, KeyError, httpx.InvalidURL:
        pass
    raise UsageError(f"{url!r} is not the URL of a site, such as https://judge.example.edu.")


def _is_tls_error(error: BaseException) -> bool:
    """Return whether an `ssl.SSLError` caused `error`. httpx wraps it in several exceptions."""
    cause = error.__cause__ or error.__context__
    return isinstance(error, ssl.SSLError) or (cause is not None and _is_tls_error(cause))

"""Middleware that authenticates every request and converts errors to responses."""

from collections.abc import Callable
from typing import cast

from django.apps import apps
from django.conf import settings
from django.contrib import auth
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.utils.functional import SimpleLazyObject

from judge.errors import JudgeError, UsageError
from judge.server.accounts.services import authenticate_token
from judge.server.apps import ServerConfig
from judge.server.assignments.access import AccessPolicy
from judge.server.deployment import MAX_REQUEST_BYTES
from judge.server.http import (
    USER_ID_HEADER,
    HttpError,
    SiteRequest,
    build_error_response,
    get_client_address,
    is_script_request,
)

_PUBLIC_PATH_PREFIXES = ("/login/", "/join/")
# Injected markup could neither run a script nor send data to another origin. The editor needs inline styles.
_CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


class ResponseMiddleware:
    """Converts expected errors to responses, and sets the security headers of every response."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        """Return the response to `request`, with an explanation in place of Django's empty status 405."""
        response = self._get_response(request)
        if isinstance(response, HttpResponseNotAllowed):
            allowed_methods = response["Allow"]
            response = build_error_response(request, HttpError(405, f"This URL accepts only {allowed_methods}."))
            response["Allow"] = allowed_methods
        response["Content-Security-Policy"] = _CONTENT_SECURITY_POLICY
        response["Cache-Control"] = "no-store"
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        """Return the response for an error whose message the user may read. Django logs any other."""
        if isinstance(error, UsageError):
            error = HttpError(400, str(error))
        elif isinstance(error, JudgeError) and getattr(request.user, "can_see_judge_errors", False):
            error = HttpError(503, str(error))
        return build_error_response(request, error) if isinstance(error, HttpError) else None


class AuthenticationMiddleware:
    """Requires a session or an API token on every path but login and join, and completes the `SiteRequest`."""

    def __init__(self, get_response: Callable[[SiteRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: SiteRequest) -> HttpResponse:
        """Pass `request` on if it is well-formed and authenticated."""
        try:
            _validate_request(request)
            if response := _authenticate_request(request):
                return response
        except HttpError as error:
            return build_error_response(request, error)
        request.submission_service = cast(ServerConfig, apps.get_app_config("server")).submission_service
        problem_set = request.submission_service.judge.problem_set
        request.access = cast(AccessPolicy, SimpleLazyObject(lambda: AccessPolicy(request.user, problem_set)))
        return self._get_response(request)


def _validate_request(request: HttpRequest) -> None:
    """Reject a body over the size limit, and a path that PostgreSQL could not take as a parameter."""
    if int(request.META.get("CONTENT_LENGTH") or 0) > MAX_REQUEST_BYTES:
        raise HttpError(413, f"The request is too large: the limit is {MAX_REQUEST_BYTES // 10**6} MB.")
    if "\0" in request.path:
        raise HttpError(404, "There is no such page.")


def _authenticate_request(request: HttpRequest) -> HttpResponse | None:
    """Identify the user. Return a redirect if the request must not reach its view."""
    if request.path.startswith("/api/"):  # the API ignores cookies, so it needs no CSRF protection
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        request.user = authenticate_token(token, get_client_address(request))
        return None
    if "token" in request.GET and not settings.DEPLOYMENT.is_multi_user:
        auth.login(request, authenticate_token(request.GET["token"], get_client_address(request)))
        return redirect("home")
    if request.path.startswith(_PUBLIC_PATH_PREFIXES):
        return None
    # A page that was rendered for another user must not save its draft to this user's account.
    user_id = str(request.user.pk)
    if request.user.is_authenticated and request.headers.get(USER_ID_HEADER, user_id) == user_id:
        return None
    if is_script_request(request):
        raise HttpError(401, "Your session has expired.")
    return redirect_to_login("/" if request.path == "/logout/" else request.get_full_path())

"""The request type that views receive, and the responses that they share."""

from typing import TYPE_CHECKING, Any

import msgspec
from django.contrib.auth.decorators import permission_required
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_http_methods

from judge.server.models import GRADE_PERMISSION, MANAGE_PERMISSION, Person

if TYPE_CHECKING:
    from judge.server.assignments.access import AccessPolicy
    from judge.server.submissions.services import SubmissionService

# The pages' scripts send the id of the user for whom the page was rendered.
USER_ID_HEADER = "X-Person"
_PAGE_SIZE = 100

require_form_methods = require_http_methods(["GET", "HEAD", "POST"])
require_grader = permission_required(GRADE_PERMISSION, raise_exception=True)
require_instructor = permission_required(MANAGE_PERMISSION, raise_exception=True)


class HttpError(Exception):
    """A rejected request, with an HTTP status and a message for the user."""

    def __init__(self, status: int, message: str, retry_after_seconds: int = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after_seconds = retry_after_seconds


class SiteRequest(HttpRequest):
    """The type of a request to which `AuthenticationMiddleware` has added these attributes."""

    user: Person
    access: AccessPolicy
    submission_service: SubmissionService


def get_client_address(request: HttpRequest) -> str:
    """Return the client's IP address. Behind a proxy, waitress has taken it from X-Forwarded-For."""
    return request.META["REMOTE_ADDR"]


def is_script_request(request: HttpRequest) -> bool:
    """Return whether an API client or a page's script sent `request`. Those receive errors as JSON."""
    return request.path.startswith("/api/") or USER_ID_HEADER in request.headers


def get_search_text(request: HttpRequest) -> str:
    """Return the query parameter `q`, without the NUL characters that PostgreSQL rejects."""
    return request.GET.get("q", "").replace("\0", "").strip()


def get_page(request: HttpRequest, items: Any) -> Page[Any]:
    """Return the page of `items`, a sequence or a query set, that the query parameter `page` selects."""
    return Paginator(items, _PAGE_SIZE).get_page(request.GET.get("page"))


def parse_json_body[T](request: HttpRequest, body_type: type[T]) -> T:
    """Decode the body of `request` as `body_type`. Raise status 400 if it does not match."""
    try:
        return msgspec.json.decode(request.body.removeprefix(b"\xef\xbb\xbf"), type=body_type)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise HttpError(400, f"The request body is not valid JSON for this route: {str(error)[:200]}.") from None


def build_json_response(value: object, status: int = 200) -> HttpResponse:
    """Return `value`, which may contain structs, as a JSON response."""
    return HttpResponse(msgspec.json.encode(value), status=status, content_type="application/json")


def build_csv_response(content: bytes, title: str) -> HttpResponse:
    """Return `content` as a download whose file name derives from `title`."""
    disposition = content_disposition_header(True, f"{slugify(title)}.csv")
    return HttpResponse(content, content_type="text/csv; charset=utf-8", headers={"Content-Disposition": disposition})


def build_error_response(request: HttpRequest, error: HttpError) -> HttpResponse:
    """Render `error` as JSON or as a page, according to who sent `request`."""
    if is_script_request(request):
        response: HttpResponse = JsonResponse({"error": str(error)}, status=error.status)
    else:
        response = render(request, "judge/error.html", {"error": error}, status=error.status)
    if error.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    if error.retry_after_seconds:
        response["Retry-After"] = error.retry_after_seconds
    return response


def handle_csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Respond to a request whose CSRF token is missing or stale."""
    message = "This page has expired, or cookies are disabled. Reload it and try again."
    return build_error_response(request, HttpError(403, message))


def handle_permission_denied(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Respond to a user whose role lacks the permission that a view requires."""
    return build_error_response(request, HttpError(403, "Your role does not have permission to open this page."))


def handle_not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Respond to a URL that names no route or no object."""
    return build_error_response(request, HttpError(404, "There is no such page."))


def handle_server_error(request: HttpRequest) -> HttpResponse:
    """Respond to an unhandled exception without a template, which could query a database that has just failed."""
    message = "Internal server error. Try again. The site's operator can find the cause in errors.log."
    if is_script_request(request):
        return JsonResponse({"error": message}, status=500)
    return HttpResponse(message, status=500, content_type="text/plain")

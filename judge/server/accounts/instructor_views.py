"""The People page, on which an instructor manages the accounts of a class."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from judge.course.csv_writer import encode_csv
from judge.errors import UsageError
from judge.server.accounts import services
from judge.server.accounts.roster_import import import_roster
from judge.server.http import SiteRequest, build_csv_response, get_page, get_search_text, require_instructor


@require_instructor
@require_safe
def list_people(request: SiteRequest) -> HttpResponse:
    """Show the accounts that match the search, with the roster and join code forms."""
    search_text = get_search_text(request)
    context = {
        "page": get_page(request, services.search_users(search_text)),
        "search_text": search_text,
        "invited_count": services.query_users_without_password().count(),
        "join_code": services.get_join_code(),
        "join_url": request.build_absolute_uri("/join/"),
    }
    return render(request, "judge/people.html", context)


@require_instructor
@require_POST
def upload_roster(request: SiteRequest) -> HttpResponse:
    """Import the uploaded roster, and report the outcome on the People page."""
    try:
        if not (file := request.FILES.get("roster")):
            raise UsageError("Choose a roster file.")
        outcome = import_roster(file.read(), str(file.name), request.access.problem_set)
    except UsageError as error:
        messages.error(request, f"{error} Nothing was changed.")
    else:
        messages.success(request, f"New accounts: {outcome.created_count}. Already here: {outcome.existing_count}.")
    return redirect("people")


@require_instructor
@require_POST
def change_join_code(request: SiteRequest) -> HttpResponse:
    """Create, replace or remove the join code."""
    services.reset_join_code(is_enabled="open" in request.POST)
    return redirect("people")


@require_instructor
@require_safe
def download_password_links(request: SiteRequest) -> HttpResponse:
    """Return a CSV file with a password link for each account that has no password."""
    rows = [
        (user.username, user.name, user.email, request.build_absolute_uri(services.build_password_path(user)))
        for user in services.query_users_without_password()
    ]
    return build_csv_response(encode_csv([("username", "name", "email", "link"), *rows]), "links")


@require_instructor
@require_POST
def create_password_link(request: SiteRequest) -> HttpResponse:
    """Show a new password link for one account on the People page."""
    user = services.renew_password_link(request.POST.get("username", "").replace("\0", ""))
    url = request.build_absolute_uri(services.build_password_path(user))
    messages.info(request, f"Give this link to {user}. It works once, and replaces their earlier links: {url}")
    return redirect("people")

"""The pages for logging in, joining, and managing one's own account."""

from typing import cast

from django.conf import settings
from django.contrib import auth, messages
from django.db import IntegrityError
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_safe

from judge.server import rate_limits
from judge.server.accounts import services
from judge.server.accounts.forms import CurrentPasswordForm, JoinForm, LoginForm, NewPasswordForm, TokenForm
from judge.server.http import HttpError, SiteRequest, get_client_address, require_form_methods
from judge.server.models import Person


def _get_form_data(request: SiteRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def _log_in_and_redirect(request: SiteRequest, user: Person) -> HttpResponse:
    """Start a session for `user`, and redirect to the `next` parameter if it is a path on this site."""
    auth.login(request, user)
    next_path = request.GET.get("next", "")
    is_local = next_path.startswith("/") and url_has_allowed_host_and_scheme(next_path, None)
    return redirect(next_path if is_local else "home")


@require_form_methods
def log_in_with_password(request: SiteRequest) -> HttpResponse:
    """Show or process the login form of a multi-user site."""
    form = LoginForm(request, _get_form_data(request), label_suffix="")
    username, address = Person.normalize_username(request.POST.get("username", "")[:300]), get_client_address(request)
    # In this order, one address can neither create unbounded counters nor exhaust an account's limit.
    if services.validate_credentials(
        form,
        (rate_limits.FAILURES_BY_ADDRESS, address),
        (rate_limits.FAILED_LOGINS, (username, address)),
        (rate_limits.FAILED_LOGINS_BY_ACCOUNT, username),
    ):
        return _log_in_and_redirect(request, cast(Person, form.get_user()))
    return render(request, "judge/login.html", {"form": form, "can_join": True})


@require_form_methods
def log_in_with_token(request: SiteRequest) -> HttpResponse:
    """Show or process the login form of a single-user site."""
    form = TokenForm(_get_form_data(request), label_suffix="")
    if form.is_valid():
        try:
            user = services.authenticate_token(form.cleaned_data["token"], get_client_address(request))
        except HttpError as error:
            form.add_error("token", str(error))
        else:
            return _log_in_and_redirect(request, user)
    return render(request, "judge/login.html", {"form": form})


@require_form_methods
def join_class(request: SiteRequest) -> HttpResponse:
    """Show or process the form that creates an account with the join code."""
    form = JoinForm(_get_form_data(request), initial={"code": request.GET.get("code", "")}, label_suffix="")
    address = get_client_address(request)
    if services.validate_credentials(form, (rate_limits.FAILURES_BY_ADDRESS, address)):
        rate_limits.NEW_ACCOUNTS.consume(address)
        try:
            services.save_password(form.instance, form.cleaned_data["password"])
        except IntegrityError:
            form.add_error("username", "Another account has just taken that username.")
        else:
            return _log_in_and_redirect(request, form.instance)
    return render(request, "judge/join.html", {"form": form})


@require_form_methods
def choose_password(request: SiteRequest, user_id: int, token: str) -> HttpResponse:
    """Show or process the form of a password link."""
    user = services.authenticate_password_link(user_id, token)
    form = NewPasswordForm(user, _get_form_data(request))
    if form.is_valid():
        services.save_password(user, form.cleaned_data["new_password1"])
        return _log_in_and_redirect(request, user)
    return render(request, "judge/password.html", {"form": form, "username": user.username})


@require_safe
def show_owner_account(request: SiteRequest) -> HttpResponse:
    """Show the token of a single-user site."""
    return _render_account_page(request, token=settings.DEPLOYMENT.load_login_token())


@require_form_methods
def manage_account(request: SiteRequest) -> HttpResponse:
    """Show the Account page of a multi-user site, or process its token form or its password form."""
    if "token" in request.POST:
        return _render_account_page(request, token=services.create_token(request.user))
    user, data = request.user, _get_form_data(request)
    current_form, new_form = CurrentPasswordForm(user, data), NewPasswordForm(user, data)
    limit = rate_limits.FAILED_LOGINS, (user.username, get_client_address(request))
    if services.validate_credentials(current_form, limit) and new_form.is_valid():
        services.save_password(user, new_form.cleaned_data["new_password1"])
        auth.update_session_auth_hash(request, user)
        messages.success(request, "Your password is changed. Your other sessions and your token are revoked.")
        return redirect("account")
    return _render_account_page(request, password_forms=[current_form, new_form])


def _render_account_page(request: SiteRequest, **context: object) -> HttpResponse:
    return render(request, "judge/account.html", {"origin": request.build_absolute_uri("/").rstrip("/"), **context})

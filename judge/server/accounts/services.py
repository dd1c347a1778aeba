"""Account use cases: tokens, password links, join codes, and the first account of a site."""

import contextlib
import copy
import hashlib
import re
import secrets
import threading
from collections.abc import Hashable, Iterator
from typing import Any

from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import connection
from django.db.models import Q, QuerySet
from django.forms import BaseForm
from django.urls import reverse

from judge.course.students.matching import StudentIndex
from judge.errors import UsageError
from judge.server import rate_limits
from judge.server.http import HttpError
from judge.server.models import Course, Person
from judge.server.rate_limits import RateLimit

_OWNER_USERNAME = "(owner)"
_FIRST_INSTRUCTOR_USERNAME = "instructor"
_JOIN_CODE_ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # without the look-alikes I, L, O, 0 and 1

_password_hashing_slots = threading.Semaphore(2)


class _PasswordLinkTokenGenerator(PasswordResetTokenGenerator):
    """Salts a token with `password_link_salt` instead of the email, which a roster import may fill in later."""

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        salted_user = copy.copy(user)
        salted_user.email = user.password_link_salt
        return super()._make_hash_value(salted_user, timestamp)


_password_link_tokens = _PasswordLinkTokenGenerator()


def build_password_path(user: Person) -> str:
    """Return the URL path at which `user` can choose a password. Choosing one invalidates it."""
    return reverse("choose-password", args=[user.pk, _password_link_tokens.make_token(user)])


def renew_password_link(username: str) -> Person:
    """Invalidate the earlier password links of an active account, and return the account."""
    if not (user := Person.objects.filter(username=username, is_active=True).first()):
        raise HttpError(404, f"There is no active account with the username {username!r}.")
    user.password_link_salt = secrets.token_hex(16)
    user.save(update_fields=["password_link_salt"])
    return user


def authenticate_password_link(user_id: int, token: str) -> Person:
    """Return the account of a password link. Raise status 404 if the link is not valid."""
    user = Person.objects.filter(pk=user_id, is_active=True).first()
    if not user or not _password_link_tokens.check_token(user, token):
        raise HttpError(404, "This link was used, was replaced or has expired. Log in, or ask for a new link.")
    return user


def query_users_without_password() -> QuerySet[Person]:
    """Return the active accounts that have not chosen a password."""
    return Person.objects.filter(is_active=True, password__startswith="!").order_by("username")


def search_users(text: str) -> QuerySet[Person]:
    """Return the accounts that have `text` in their name or an identifier, staff first."""
    fields = ("username", "name", "roster_id", "email", "number")
    condition = Q(*((f"{field}__icontains", text) for field in fields), _connector=Q.OR)
    return Person.objects.filter(condition).order_by("role", "username")


@contextlib.contextmanager
def _acquire_hashing_slot() -> Iterator[None]:
    """Limit concurrent password hashing, so that many logins at once cannot take every core and connection."""
    connection.close()
    with _password_hashing_slots:
        yield


def validate_credentials(form: BaseForm, *limits: tuple[RateLimit, Hashable]) -> bool:
    """Return whether `form`, which checks a secret, is valid. A failure counts against each (limit, key) pair.

    The limits are consumed first and refunded on success, so that concurrent guesses cannot exceed them.
    """
    if not form.is_bound:
        return False
    for limit, key in limits:
        limit.consume(key)
    with _acquire_hashing_slot():
        if not form.is_valid():
            return False
    for limit, key in limits:
        limit.refund(key)
    return True


def save_password(user: Person, password: str) -> None:
    """Set the password of `user`, and revoke the API token that anyone with the old password could have created."""
    with _acquire_hashing_slot():
        user.set_password(password)
    user.token_digest = ""
    user.save()


def _hash_token(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def create_token(user: Person) -> str:
    """Return a new API token for `user`, and revoke the previous one. Only its digest is stored."""
    token = secrets.token_hex(24)
    Person.objects.filter(pk=user.pk).update(token_digest=_hash_token(token))
    return token


def authenticate_token(token: str, client_address: str) -> Person:
    """Return the active account that has `token`. Raise status 401 if there is none."""
    digest = _hash_token(token)
    users = Person.objects.filter(is_active=True)
    user = users.filter(token_digest=digest).first()
    user = user or users.filter(username=_OWNER_USERNAME, role=Person.Role.OWNER, password=f"!{digest}").first()
    if not user:
        rate_limits.FAILURES_BY_ADDRESS.consume(client_address)
        raise HttpError(
            401, "The token is not valid for this site." if token else "Send `Authorization: Bearer TOKEN`."
        )
    return user


def get_join_code() -> str:
    """Return the class's join code, or an empty string if joining is disabled."""
    return Course.objects.values_list("join_code", flat=True).first() or ""


def reset_join_code(*, is_enabled: bool) -> None:
    """Replace the join code with a new one, or remove it."""
    code = "-".join("".join(secrets.choice(_JOIN_CODE_ALPHABET) for _ in range(5)) for _ in range(2))
    Course.objects.update_or_create(pk=1, defaults={"join_code": code if is_enabled else ""})


def is_valid_join_code(typed_code: str) -> bool:
    """Return whether `typed_code` is the join code, ignoring case and punctuation."""
    actual, expected = (re.sub(r"[^A-Z0-9]", "", code.upper()) for code in (typed_code, get_join_code()))
    return bool(expected) and secrets.compare_digest(actual, expected)


def is_username_taken(username: str) -> bool:
    """Return whether `username` already names an account, in a login form or in an assignment file."""
    users = list(Person.objects.all())
    index = StudentIndex([user.to_verified_student() for user in users])
    return any(user.username == username for user in users) or bool(index.find(username))


def ensure_owner(login_token: str, api_token: str) -> None:
    """Create or update the account of a single-user site. Either token authenticates it.

    The digest of `api_token` is stored as an unusable password, so that changing the token ends every session.
    """
    if Person.objects.exclude(username=_OWNER_USERNAME).exists():
        raise UsageError("This database holds a class. Serve it with --public-url or --plain-http.")
    fields = {"password": f"!{_hash_token(api_token)}", "token_digest": _hash_token(login_token)}
    Person.objects.update_or_create(
        username=_OWNER_USERNAME, defaults={"name": "You", "role": Person.Role.OWNER, **fields}
    )


def ensure_instructor(password: str) -> Person | None:
    """Create the first instructor of a class, and return that account if no instructor had a password."""
    # A database that once served a single user must not give that user's token access to the class.
    Person.objects.filter(role=Person.Role.OWNER).update(is_active=False)
    instructors = list(Person.objects.filter(role=Person.Role.INSTRUCTOR, is_active=True))
    if any(instructor.has_usable_password() for instructor in instructors):
        return None
    username = _FIRST_INSTRUCTOR_USERNAME
    if Person.objects.filter(username=username).exists():  # a student who has this username must not get the role
        username += f"-{secrets.token_hex(2)}"
    instructor = instructors[0] if instructors else Person(username=username, role=Person.Role.INSTRUCTOR)
    instructor.set_password(password or None)
    instructor.save()
    return instructor

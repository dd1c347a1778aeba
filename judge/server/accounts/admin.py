"""The pages of Django's admin site on which an instructor adds or edits one account."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from judge.server.models import Person, StoredSubmission


class AccountAdminSite(admin.AdminSite):
    """An admin site that redirects to the site's own pages for everything but editing an account."""

    site_header = site_title = "layerjudge"
    enable_nav_sidebar = False

    def index(self, request: HttpRequest, extra_context: Any = None) -> Any:
        """Redirect to the home page."""
        return redirect("home")

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Disable the admin login form, which would bypass the rate limits of the site's own."""
        if not self.has_permission(request):
            raise PermissionDenied
        return redirect("people")

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        """Redirect to the Account page."""
        return redirect("account")


class PersonAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """The form for one account."""

    fields = ("username", "name", "role", "is_active", "roster_id", "login", "email", "number")

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Redirect to the People page."""
        return redirect("people")

    def formfield_for_choice_field(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        """Offer every role but the owner's, which exists only on a single-user site."""
        choices = [(role.value, role.label) for role in Person.Role if role != Person.Role.OWNER]
        return super().formfield_for_choice_field(db_field, request, choices=choices, **options)

    def get_readonly_fields(self, request: HttpRequest, obj: Person | None = None) -> tuple[str, ...]:
        """Prevent instructors from demoting or disabling themselves, so that the class always has one."""
        return ("role", "is_active") if obj == request.user else ()

    def has_delete_permission(self, request: HttpRequest, obj: Person | None = None) -> bool:
        """Forbid deleting an account with submissions, which may determine a group's grade."""
        return obj is not None and obj != request.user and not StoredSubmission.objects.filter(person=obj).exists()

    def save_model(self, request: HttpRequest, obj: Person, form: Any, change: bool) -> None:
        """Save the account. A new one has no password until its password link is used."""
        if not change:
            obj.set_unusable_password()
        obj.save()


admin_site = AccountAdminSite()
admin_site.register(Person, PersonAdmin)

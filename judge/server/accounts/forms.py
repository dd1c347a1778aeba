"""The forms for logging in, joining and setting a password."""

from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm
from django.contrib.auth.password_validation import validate_password

from judge.server.accounts.services import is_username_taken, is_valid_join_code
from judge.server.models import Person

_PASSWORD_HELP = "8 characters or more."


class LoginForm(AuthenticationForm):
    """The login form of a multi-user site."""

    error_messages = {  # noqa: RUF012
        **AuthenticationForm.error_messages,
        "invalid_login": "The username or password is incorrect. Your instructor can give you a password link.",
    }


class TokenForm(forms.Form):
    """The login form of a single-user site."""

    token = forms.CharField(widget=forms.PasswordInput({"autofocus": True}))

    def clean_token(self) -> str:
        """Return the token, also when the whole login link was pasted."""
        return self.cleaned_data["token"].rpartition("token=")[2]


class JoinForm(forms.ModelForm):  # type: ignore[type-arg]
    """Builds a student's account, as `instance`, for someone who has the join code."""

    code = forms.CharField(label="Join code", max_length=40)
    name = forms.CharField(label="Full name", max_length=150, widget=forms.TextInput({"autocomplete": "name"}))
    username = forms.RegexField(
        r"^\w[\w.@+'-]*$",
        max_length=100,
        strip=True,
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none"}),
        help_text="Your school's login, by which your grades are matched to you.",
        error_messages={"invalid": "Use only letters, digits and . @ + - _"},
    )
    password = forms.CharField(
        strip=False, help_text=_PASSWORD_HELP, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )
    field_order = ("code", "name", "username", "password")

    class Meta:
        """The model fields that the form sets."""

        model = Person
        fields = ("name", "username")

    def clean(self) -> dict[str, Any]:
        """Check the join code first, so that nobody without it can learn which usernames exist."""
        if not is_valid_join_code(self.data.get("code", "")):
            raise forms.ValidationError("That is not this class's join code.")
        if not self.errors:
            self.instance.login = self.cleaned_data["username"]
            username = self.cleaned_data["username"] = Person.normalize_username(self.instance.login)
            if is_username_taken(username):
                raise forms.ValidationError("That username has an account. Log in, or ask for a password link.")
            validate_password(self.cleaned_data["password"], Person(username=username))
        return self.cleaned_data


class NewPasswordForm(SetPasswordForm):  # type: ignore[type-arg]
    """Django's form for a new password, with shorter help."""

    def __init__(self, user: Person, data: Any) -> None:
        super().__init__(user, data, label_suffix="")
        self.fields["new_password1"].help_text = _PASSWORD_HELP
        self.fields["new_password2"].help_text = ""
        self.fields["new_password2"].label = "Repeat the password"


class CurrentPasswordForm(forms.Form):
    """Checks the current password. It is separate so that a weak new password is not counted as a failed login."""

    old_password = forms.CharField(strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"}))

    def __init__(self, user: Person, data: Any) -> None:
        super().__init__(data, label_suffix="")
        self._user = user

    def clean_old_password(self) -> None:
        """Raise `ValidationError` unless the password is the user's."""
        if not self._user.check_password(self.cleaned_data["old_password"]):
            raise forms.ValidationError("The old password is incorrect.")

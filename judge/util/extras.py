"""Checks that an optional dependency is installed."""

from importlib.util import find_spec

from judge.errors import UsageError

_EXTRA_MODULES = {
    "cluster": ("distributed",),
    "docker": ("docker",),
    "postgres": ("psycopg", "psycopg_pool"),
    "server": ("dj_database_url", "django", "django_ace", "limits", "waitress", "whitenoise", "ziamath"),
    "similarity": ("copydetect",),
}


def require_extra(extra: str, feature: str, error_type: type[Exception] = UsageError) -> None:
    """Raise `error_type` with installation advice if `extra`, which `feature` needs, is not installed."""
    if not all(map(find_spec, _EXTRA_MODULES[extra])):
        raise error_type(
            f"{feature} requires the `{extra}` extra. In a clone of layerjudge, run: pip install '.[{extra}]'"
        )

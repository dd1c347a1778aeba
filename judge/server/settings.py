"""Django's settings, derived from the environment."""

from importlib.metadata import distribution
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from judge.config import Variable
from judge.errors import UsageError
from judge.rendering.html import STATIC_DIRECTORY
from judge.server.deployment import MAX_REQUEST_BYTES, Deployment
from judge.util.extras import require_extra

DEPLOYMENT = Deployment.from_environment()
SECRET_KEY = DEPLOYMENT.load_or_create_secret("secret-key", 32)


def _build_database_settings() -> dict[str, Any]:
    """Return the settings for the database in `DATABASE_URL`, or for SQLite in the data directory."""
    url = Variable.DATABASE_URL.read().strip()
    try:
        database: dict[str, Any] = dict(dj_database_url.parse(url)) if url else {}
    except ValueError:
        raise UsageError("DATABASE_URL must be like postgres://USER:PASSWORD@HOST:5432/NAME.") from None
    engine = database.setdefault("ENGINE", "django.db.backends.sqlite3")
    if engine.endswith("sqlite3") and database.get("NAME") != ":memory:":
        # A transaction takes the write lock when it begins, so two cannot read the same attempt count or version.
        options = {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": "PRAGMA journal_mode=WAL"}
        return {"NAME": DEPLOYMENT.data_directory / "site.sqlite3", **database, "OPTIONS": options}
    if not engine.endswith("postgresql"):
        raise UsageError("DATABASE_URL must name a PostgreSQL database or an SQLite file. Unset it to use the default.")
    require_extra("postgres", "DATABASE_URL")
    options = {"pool": {"min_size": 4, "max_size": 20, "timeout": 60}, "connect_timeout": 10}
    return {**database, "CONN_HEALTH_CHECKS": True, "OPTIONS": options | database.get("OPTIONS", {})}


DATABASES = {"default": _build_database_settings()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False
ROOT_URLCONF = "judge.server.urls"

INSTALLED_APPS = [
    "judge.server.apps.ServerConfig",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_ace",
]
MIDDLEWARE = [
    "whitenoise.middleware.WhiteNoiseMiddleware",  # first, so that a health check needs neither TLS nor a host name
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "judge.server.middleware.ResponseMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "judge.server.middleware.AuthenticationMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "judge.server.template_filters"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [
    ("rendering", STATIC_DIRECTORY),
    # Browsers need a math font to render MathML well, and ziamath ships one.
    ("fonts", distribution("ziamath").locate_file("ziamath/fonts")),
]
WHITENOISE_USE_FINDERS = True  # serve from the installed packages, without `collectstatic`

AUTH_USER_MODEL = "server.Person"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"
PASSWORD_RESET_TIMEOUT = 30 * 24 * 3600
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

# Browsers share cookies between ports, so two sites on one machine would log each other out.
_COOKIE_SUFFIX = "" if DEPLOYMENT.public_url else f"_{DEPLOYMENT.port}"
SESSION_COOKIE_NAME = f"judge_session{_COOKIE_SUFFIX}"
CSRF_COOKIE_NAME = f"judge_csrf{_COOKIE_SUFFIX}"
CSRF_FAILURE_VIEW = "judge.server.http.handle_csrf_failure"
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_REQUEST_BYTES

if DEPLOYMENT.public_url:
    ALLOWED_HOSTS = [urlsplit(DEPLOYMENT.public_url).hostname]
    CSRF_TRUSTED_ORIGINS = [DEPLOYMENT.public_url]
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(DEPLOYMENT.public_url).netloc
    SECURE_HSTS_SECONDS = 30 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
elif DEPLOYMENT.plain_http:
    ALLOWED_HOSTS = ["*"]
else:  # rejecting other host names prevents DNS rebinding
    ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", DEPLOYMENT.host]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"timestamped": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {
        # Tracebacks go to a file. The terminal gets one line.
        "file": {
            "class": "logging.handlers.RotatingFileHandler",
            "filename": DEPLOYMENT.data_directory / "errors.log",
            "maxBytes": 10_000_000,
            "backupCount": 1,
            "encoding": "utf-8",
            "delay": True,
            "formatter": "timestamped",
        },
        "terminal": {"class": "judge.server.startup.TerminalLogHandler"},
    },
    "root": {"handlers": ["file", "terminal"], "level": "ERROR"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.security": {"level": "CRITICAL"},  # an anonymous client could otherwise fill the log
    },
}

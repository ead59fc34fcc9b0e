"""Django's settings. What users may change is in `environment` and `preferences`."""

import hashlib
from datetime import timedelta

from cbvir import address, environment, home

HOME = environment.folder("CBVIR_HOME")
CACHE_FOLDER = environment.folder("CBVIR_CACHE")
SECRET_KEY = home.secret_key(HOME)

PUBLIC_URL = ""
globals().update(address.settings_for(environment.value("CBVIR_PUBLIC_URL")))

INSTALLED_APPS = [
    "cbvir",
    "cbvir.accounts",
    "cbvir.library",
    "search",
    "feedback",
    "taxonomy",
    "taxonomy.campaigns",
    "taxonomy.exchange",
    "axes",
    "django_htmx",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "cbvir.middleware.health",
    "cbvir.middleware.known_host",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "cbvir.middleware.content_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "cbvir.middleware.RefusalPages",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "cbvir.urls"
APPEND_SLASH = False  # the API never redirects

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["cbvir.templatetags.design", "django.contrib.humanize.templatetags.humanize"],
        },
    }
]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # served from the installed packages, so there is no collect step
MEDIA_ROOT = HOME / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / home.DATABASE,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # A deferred transaction that starts to write fails at once if another writer is active.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "accounts:login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "accounts:login"

# Browsers share cookies between the ports of one host, and two libraries must not log each other out.
_library = hashlib.sha256(SECRET_KEY.encode()).hexdigest()[:8]
SESSION_COOKIE_NAME = f"cbvir_{_library}"
CSRF_COOKIE_NAME = f"cbvir_{_library}_csrf"

AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_FORM_FIELD = "username"
AXES_USERNAME_CALLABLE = "cbvir.accounts.authentication.attempted_name"
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "cbvir.accounts.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "DEFAULT_THROTTLE_RATES": {"anon": "120/min"},
    "EXCEPTION_HANDLER": "cbvir.api.error_response",
    "NUM_PROXIES": 0,
}

CELERY_BROKER_URL = "memory://localhost/"
CELERY_BROKER_TRANSPORT_OPTIONS = {"polling_interval": 0.05}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 0
# Each of these also runs at start. They find whatever a lost message, or another process, left pending.
CELERY_BEAT_SCHEDULE = {
    "ingest": {"task": "cbvir.library.tasks.sweep", "schedule": 5},
    "search": {"task": "search.tasks.sweep", "schedule": 10},
    "model": {"task": "search.tasks.prepare_model", "schedule": 3600},
    "taxonomy": {"task": "taxonomy.tasks.update", "schedule": 10},
}

# In order. Each names an object that fits `cbvir.library.stages.Stage`.
INGEST_STAGES = [
    "cbvir.library.ingest.scanning.SCANNING",
    "cbvir.library.ingest.describing.DESCRIBING",
    "cbvir.library.ingest.decoding.DECODING",
    "search.building.EMBEDDING",
    "search.building.DESCRIBING",
]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": environment.value("CBVIR_LOG_LEVEL").upper()},
    # Their warnings are routine, and the address of a refused request may hold a one-time link.
    "loggers": {name: {"level": "ERROR"} for name in ("django", "axes", "waitress.queue")},
}

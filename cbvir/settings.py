"""Django's settings. What users may change is in `environment` and `preferences`."""

import hashlib
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.conf import global_settings
from django.utils.translation import to_language

from cbvir import address, backends, environment, home

HOME = environment.folder("CBVIR_HOME")
CACHE_FOLDER = environment.folder("CBVIR_CACHE")
SECRET_KEY = environment.value("CBVIR_SECRET_KEY") or home.secret_key(HOME)

METRICS_TOKEN = environment.value("CBVIR_METRICS_TOKEN")
CALLS_PER_MINUTE = environment.number("CBVIR_CALLS_PER_MINUTE")
WEB_THREADS = 8

PUBLIC_URL, PROXIES = "", 0
globals().update(address.settings_for(environment.value("CBVIR_PUBLIC_URL")))

INSTALLED_APPS = [
    "cbvir",
    "cbvir.accounts",
    "cbvir.library",
    "cbvir.openapi",
    "cbvir.operations",
    "search",
    "feedback",
    "feedback.shortlists",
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
    "cbvir.middleware.body_limit",
    "cbvir.middleware.content_policy",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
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

# A browser gets its own language once there is a catalogue for it, and never a page that is half in it.
LANGUAGE_CODE = "en-gb"
LOCALE_PATHS = [Path(__file__).parent / "locale"]
_translated = {to_language(file.parts[-3]) for file in LOCALE_PATHS[0].glob("*/LC_MESSAGES/django.mo")}
LANGUAGES = [(code, name) for code, name in global_settings.LANGUAGES if code in {LANGUAGE_CODE, *_translated}]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # served from the installed packages, so there is no collect step
MEDIA_ROOT = HOME / "files"
STORAGES = {
    "default": backends.storage(environment.value("CBVIR_STORAGE_URL")),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

DATABASES = {"default": backends.database(environment.value("DATABASE_URL"), HOME)}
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
AXES_CLIENT_IP_CALLABLE = "cbvir.address.of_client"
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
    "EXCEPTION_HANDLER": "cbvir.api.error_response",
    "DEFAULT_SCHEMA_CLASS": "cbvir.openapi.schema.Declared",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "cbvir",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_PATCH": False,  # a PATCH may have required fields
    "COMPONENT_SPLIT_REQUEST": True,  # or an upload is described as a URL
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": ["drf_spectacular.hooks.postprocess_schema_enum_id_removal"],
}

# The taxonomy has a queue of its own, so that no ingest delays it.
QUEUES = ["ingest", "taxonomy"]
CELERY_BROKER_URL, CELERY_BROKER_TRANSPORT_OPTIONS = backends.broker(environment.value("REDIS_URL"))
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_DEFAULT_QUEUE = "ingest"
CELERY_TASK_ROUTES = {"taxonomy.*": {"queue": "taxonomy"}}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 0


def every(seconds: int, task: str, *arguments: str, **options: str) -> dict[str, Any]:
    return {"task": task, "schedule": seconds, "args": arguments, "options": {"expires": 60 + seconds, **options}}


# Each of these also runs at start. They find whatever a lost message, or another process, left pending.
CELERY_BEAT_SCHEDULE = {
    "ingest": every(5, "cbvir.library.tasks.sweep"),
    "search": every(10, "search.tasks.sweep"),
    "upkeep": every(10, "search.upkeep.sweep"),
    "model": every(3600, "search.tasks.prepare_model"),
    "taxonomy": every(10, "taxonomy.tasks.update"),
    "backup": every(3600, "cbvir.operations.tasks.back_up"),
    **{f"{queue} pulse": every(30, "cbvir.operations.tasks.pulse", queue, queue=queue) for queue in QUEUES},
}

# What the rooms above add to the status page, and to `cbvir doctor`.
BACKLOGS = {"Searches to be filed": "taxonomy.backlog.searches_waiting"}
CHECKS = ["search.doctor.check_model"]

# In order. Each names an object that fits `cbvir.library.stages.Stage`.
INGEST_STAGES = [
    "cbvir.library.ingest.scanning.SCANNING",
    "cbvir.library.ingest.fetching.FETCHING",
    "cbvir.library.ingest.describing.DESCRIBING",
    "cbvir.library.ingest.decoding.DECODING",
    "search.building.EMBEDDING",
    "search.looks.building.LOOKS",
    "search.copies.finding.COPIES",
    "search.building.DESCRIBING",
    "search.regions.building.REGIONS",
]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"class": "cbvir.logs.Formatter", "format": "%(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {
        "handlers": ["stderr"],
        "level": environment.one_of("CBVIR_LOG_LEVEL", "DEBUG", "INFO", "WARNING", "ERROR"),
    },
    # Their warnings are routine, and the address of a refused request may hold a one-time link.
    "loggers": {name: {"level": "ERROR"} for name in ("django", "axes", "waitress.queue")},
}

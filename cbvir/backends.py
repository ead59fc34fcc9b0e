"""The database, broker and file storage that the environment chooses, as Django and Celery want them."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

from cbvir import home
from cbvir.errors import Invalid


def database(url: str, folder: Path) -> dict[str, Any]:
    if not url:
        options = {
            # A deferred transaction that starts to write fails at once if another writer is active.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        }
        file = folder / home.DATABASE
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": file, "CONN_MAX_AGE": None, "OPTIONS": options}
    _checked("DATABASE_URL", url, "postgresql://user:password@host/name", "psycopg", "postgres", "postgresql")
    from environ import Env

    chosen = Env.db_url_config(url)
    options = {"connect_timeout": 10, **chosen.get("OPTIONS", {})}
    return {**chosen, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True, "OPTIONS": options}


def broker(url: str) -> tuple[str, dict[str, Any]]:
    """Its address, and the options of its transport."""
    if not url:
        return "memory://localhost/", {"polling_interval": 0.05}
    parts = _checked("REDIS_URL", url, "redis://:password@host:6379/0", "redis", "redis", "rediss")
    if parts.scheme == "rediss":  # left to itself, kombu accepts any certificate
        url = parts._replace(query=urlencode({"ssl_cert_reqs": "required"} | dict(parse_qsl(parts.query)))).geturl()
    # A request must not wait for a broker that is down: a sweep makes up for the message.
    options = {"socket_connect_timeout": 1, "socket_timeout": 5, "socket_keepalive": True, "max_retries": 0}
    # Nor are messages kept until acknowledged: kombu ends the worker if it tries to put one back while Redis is down.
    return url, options | {"ack_emulation": False}


def storage(url: str) -> dict[str, Any]:
    if not url:
        return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    example = "s3://bucket/prefix?endpoint_url=https://s3.example&region_name=eu-1"
    parts = _checked("CBVIR_STORAGE_URL", url, example, "storages", "s3")
    options = dict(parse_qsl(parts.query))
    if parts.username or not parts.hostname or set(options) - {"endpoint_url", "region_name", "addressing_style"}:
        raise Invalid(f"CBVIR_STORAGE_URL must look like {example}. Keys go in boto3's own AWS_ variables.")
    place = {"bucket_name": parts.hostname, "location": parts.path.strip("/"), "max_memory_size": 16 * 2**20}
    return {"BACKEND": "cbvir.bucket.Bucket", "OPTIONS": options | place}


def _checked(variable: str, url: str, example: str, module: str, *schemes: str) -> SplitResult:
    """No message repeats the address, since it may hold a password."""
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in schemes and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise Invalid(f"{variable} must look like {example}. Percent-encode any / @ # or ? in a password.")
    if not find_spec(module):
        raise Invalid(f"{variable} is set, which needs cbvir's `production` extra. Install that, or unset {variable}.")
    return parts

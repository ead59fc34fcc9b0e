"""The site, a Celery worker and Celery's timer, as threads of one process."""

import threading
from typing import Any

import waitress
from celery import beat
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from cbvir.celery import app, wake
from cbvir.errors import Invalid

WEB_THREADS = 8
# More than the kinds of long task, each of which runs once at a time, so that none waits behind another.
WORKER_THREADS = 12


def listen(host: str, port: int) -> Any:
    try:
        return waitress.create_server(
            get_wsgi_application(), host=host, port=port, threads=WEB_THREADS, connection_limit=500, ident="cbvir"
        )
    except (OSError, ValueError) as error:
        raise Invalid(
            f"Cannot listen on {host}, port {port}: {error}. Choose another with --host or --port."
        ) from error


def start_worker() -> None:
    app.loader.import_default_modules()
    worker = app.WorkController(pool_cls="threads", concurrency=WORKER_THREADS)
    threading.Thread(target=worker.start, name="worker", daemon=True).start()
    timer = beat.Service(app, scheduler_cls=beat.Scheduler, max_interval=1)
    threading.Thread(target=timer.start, name="timer", daemon=True).start()
    for entry in settings.CELERY_BEAT_SCHEDULE.values():
        wake(str(entry["task"]))

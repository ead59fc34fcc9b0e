"""The rows that every room relies on: the log, revision counters, leases and preferences."""

from typing import Any, NoReturn

from django.conf import settings
from django.db import models
from django.utils import timezone

import cbvir.lookups  # noqa: F401 (it registers them)


class AppendOnly(models.QuerySet["Event"]):
    def update(self, **kwargs: Any) -> NoReturn:
        raise TypeError("The log is append-only.")

    def delete(self) -> NoReturn:
        raise TypeError("The log is append-only.")


class Event(models.Model):
    """One human act. Undoing it is another. People appear by id only, so that a person can be erased."""

    time = models.DateTimeField(default=timezone.now)
    # Empty for whoever runs a command on the host.
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=40)
    subject_type = models.CharField(max_length=60)
    subject_id = models.CharField(max_length=60)
    data = models.JSONField(default=dict)

    objects = AppendOnly.as_manager()

    class Meta:
        indexes = [models.Index(fields=["subject_type", "subject_id"])]

    def __str__(self) -> str:
        return f"{self.action} {self.subject_type} {self.subject_id}"

    def save(self, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("The log is append-only.")
        super().save(**kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("The log is append-only.")


class Counter(models.Model):
    name = models.CharField(max_length=40, primary_key=True)
    value = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.name} at {self.value}"


class Lease(models.Model):
    """Held by a living process, which keeps pushing `expires` on. Whatever it claimed is free once that passes."""

    name = models.CharField(max_length=100, unique=True)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return self.name


class Claimable(models.Model):
    """A row of pending work. See `leases.claimed`."""

    lease = models.BigIntegerField(null=True, editable=False)

    class Meta:
        abstract = True


class Preference(models.Model):
    name = models.CharField(max_length=60, primary_key=True)
    value = models.JSONField()

    def __str__(self) -> str:
        return self.name

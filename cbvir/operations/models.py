from django.db import models


class Pulse(models.Model):
    """When a message of the timer last reached a worker through this queue."""

    queue = models.CharField(max_length=20, primary_key=True)
    time = models.DateTimeField()

    def __str__(self) -> str:
        return self.queue


class Failure(models.Model):
    """The latest error of a kind of job. Its work stays pending, and the next sweep tries again."""

    task = models.CharField(max_length=100, primary_key=True)
    error = models.TextField()
    time = models.DateTimeField()
    count = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.task

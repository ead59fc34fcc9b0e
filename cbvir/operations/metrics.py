"""The status in Prometheus's text format. It all comes from the database and the broker, so any host may answer."""

from collections.abc import Iterator

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from cbvir.operations import status


class Library(Collector):
    def collect(self) -> Iterator[Metric]:
        now = status.current()
        yield GaugeMetricFamily("cbvir_images", "Images that are present.", now.images)
        yield GaugeMetricFamily("cbvir_failed_files", "Files that could not be read.", now.failed_files)
        yield GaugeMetricFamily("cbvir_broker_up", "Whether the broker answers.", now.queues[0].messages is not None)
        for name, about, label, values in (
            ("queue_messages", "Messages in the broker.", "queue", {q.name: q.messages for q in now.queues}),
            ("queue_silence_seconds", "Since a worker was heard.", "queue", {q.name: q.silence for q in now.queues}),
            ("pending", "Rows that wait for a worker.", "work", now.waiting),
        ):
            family = GaugeMetricFamily(f"cbvir_{name}", about, labels=[label])
            for key, value in values.items():
                if value is not None:
                    family.add_metric([key], value)
            yield family
        failures = CounterMetricFamily("cbvir_task_failures", "Jobs that ended in an error.", labels=["task"])
        for failure in now.failures:
            failures.add_metric([failure.task], failure.count)
        yield failures


def exposition() -> bytes:
    return generate_latest(Library())

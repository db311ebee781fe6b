"""Prometheus metrics. Labels hold operations' names only, never anything from a post."""

import time
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "verimodal_requests", "Answered requests.", ["operation", "status"], registry=registry
        )
        self.seconds = Histogram(
            "verimodal_request_seconds",
            "Time from a request's start to its answer.",
            ["operation"],
            buckets=(0.01, 0.05, 0.25, 0.5, 1, 2, 5, 10, 30, 60),
            registry=registry,
        )
        self.batch_size = Histogram(
            "verimodal_batch_size",
            "Checks that ran together.",
            buckets=(1, 2, 4, 8),
            registry=registry,
        )
        self.waiting_checks = Gauge(
            "verimodal_waiting_checks", "Checks that wait for the detector.", registry=registry
        )
        self.unscored_posts = Gauge(
            "verimodal_unscored_posts", "Queued posts that have no score yet.", registry=registry
        )


@dataclass
class RequestMetrics:
    app: ASGIApp
    metrics: Metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def count_and_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                operation = getattr(scope.get("route"), "name", "other")
                self.metrics.requests.labels(operation, message["status"]).inc()
                self.metrics.seconds.labels(operation).observe(time.perf_counter() - started)
            await send(message)

        await self.app(scope, receive, count_and_send)

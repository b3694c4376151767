"""The state of the queue and the caches, measured when it is asked for."""

from typing import get_args

from prometheus_client.core import GaugeMetricFamily, Metric
from sqlalchemy import func, select

from foldwise.contract.jobs import JobStatus
from foldwise.operations.service import Service
from foldwise.store import queue
from foldwise.store.clock import Now
from foldwise.store.tables import jobs


def of_queue(service: Service) -> list[Metric]:
    """Over all processes and workspaces."""
    by_status = select(jobs.c.status, func.count()).group_by(jobs.c.status)
    ages = select(Now() - jobs.c.created_at).where(queue.IS_QUEUED)
    with service.database.peek() as connection:
        counts = dict(connection.execute(by_status).all())
        age = connection.scalar(ages.order_by(jobs.c.position).limit(1))
    n_jobs = GaugeMetricFamily("foldwise_jobs", "Jobs in the database.", labels=["status"])
    for status in get_args(JobStatus):
        n_jobs.add_metric([status], counts.get(status, 0))
    meaning = "Since the oldest queued job was submitted; 0 if there is none."
    return [n_jobs, GaugeMetricFamily("foldwise_queue_age_seconds", meaning, age or 0)]


def of_process(service: Service, is_database_up: bool) -> list[Metric]:
    held = GaugeMetricFamily("foldwise_cache_bytes", "What a cache holds.", labels=["cache"])
    held.add_metric(["tables"], service.cache.n_bytes)
    held.add_metric(["models"], service.models.n_bytes)
    meaning = "1 if the database answered this scrape in time."
    return [held, GaugeMetricFamily("foldwise_database_up", meaning, is_database_up)]

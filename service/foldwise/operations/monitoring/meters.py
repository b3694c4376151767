"""What this process counts as it works. No label's value comes from a client."""

from prometheus_client import Counter, Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

_JOB_BUCKETS = (0.1, 0.3, 1, 3, 10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000)

PREDICTED_ROWS = Counter("foldwise_predicted_rows", "Rows predicted by predict and infer calls.")
JOB_SECONDS = Histogram(
    "foldwise_job_duration_seconds",
    "Attempts at jobs in this process, by the job's status when they ended.",
    ["kind", "status"],
    buckets=_JOB_BUCKETS,
)
JOB_WAIT_SECONDS = Histogram(
    "foldwise_job_wait_seconds",
    "From a job's submission to its first attempt.",
    buckets=_JOB_BUCKETS,
)

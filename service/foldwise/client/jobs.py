"""The calls that submit jobs and follow them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, Literal

from foldwise.client.calls import (
    LONG_PAGE,
    SHORT_PAGE,
    DatasetRef,
    JobRef,
    ModelRef,
    id_of,
    model_id_of,
    path_of,
)
from foldwise.client.datasets import Data, DatasetCalls
from foldwise.client.events import follow
from foldwise.client.failures import Interrupted, JobFailed
from foldwise.client.progress import Display, displayed
from foldwise.client.shapes import parse, request_json
from foldwise.contract.jobs import ACTIVE, Job, JobKind, JobRequest, JobState, JobStatus
from foldwise.contract.learners import LearnerChoice, LearnerInfo
from foldwise.contract.webhooks import Delivery
from foldwise.errors import Unavailable

type Learner = str | Mapping[str, Any] | LearnerChoice
type Grid = Mapping[str, Sequence[Any]] | Literal["default"]

DEFAULT_LEARNER = "random_forest"
"""It is near the best on most tables untuned, whatever the number of rows or classes."""

_QUICK_SECONDS = 0.3
"""A job that ends within this is answered by its submission, with no stream and no bar."""


class JobCalls(DatasetCalls):
    """Each kind's method takes the request's other `fields`, and `wait` and `progress` of `run`."""

    def train(
        self,
        dataset: Data,
        target: str,
        learner: Learner = DEFAULT_LEARNER,
        *,
        params: Mapping[str, Any] | None = None,
        grid: Grid | None = None,
        **fields: Any,
    ) -> Job:
        """Evaluate a learner, then fit it on all rows."""
        choice = _choice(learner, params=params, grid=grid)
        return self._run("train", dataset, target=target, learner=choice, **fields)

    def sweep(
        self,
        dataset: Data,
        target: str,
        learner: Learner = DEFAULT_LEARNER,
        *,
        params: Mapping[str, Any] | None = None,
        grid: Grid | None = None,
        **fields: Any,
    ) -> Job:
        """Score each point of a grid, or each of `train_fractions`."""
        choice = _choice(learner, params=params, grid=grid)
        return self._run("sweep", dataset, target=target, learner=choice, **fields)

    def compare(
        self,
        dataset: Data,
        target: str | None = None,
        learners: Sequence[Learner] | None = None,
        *,
        models: Sequence[ModelRef] | None = None,
        **fields: Any,
    ) -> Job:
        """Rank learners on the same folds, or stored models on rows that are new to them."""
        if learners is not None:
            fields["learners"] = list(map(_choice, _several(learners)))
        if models is not None:
            fields["models"] = list(map(model_id_of, _several(models)))
        like = next(iter(fields.get("models", ())), None)
        return self._run("compare", dataset, like, target=target, **fields)

    def predict_dataset(self, model: ModelRef, dataset: Data, **fields: Any) -> Job:
        """Apply a model to a dataset, and score it where the target is there."""
        return self._run("predict", dataset, model, model_id=model_id_of(model), **fields)

    def cluster(self, dataset: Data, **fields: Any) -> Job:
        """Group the rows by kernel k-means."""
        return self._run("cluster", dataset, **fields)

    def project(self, dataset: Data, projection: Any, **fields: Any) -> Job:
        """Give each row coordinates, as in `projection={"method": "kernel_pca"}`."""
        return self._run("project", dataset, projection=projection, **fields)

    def run(
        self,
        request: JobRequest | Mapping[str, Any],
        *,
        wait: bool = True,
        progress: Display = None,
    ) -> Job:
        """Submit a request of any kind and, unless `wait` is false, see it succeed."""
        query, body = {"wait": _QUICK_SECONDS if wait else None}, request_json(request)
        try:
            response = self._connection.send("POST", "/v1/jobs", query, body, repeat="keyed")
        except KeyboardInterrupt:
            raise Interrupted(None) from None
        job = parse(Job, response.content)
        return self.wait(job, progress=progress) if wait else job

    def wait(self, job: JobRef, *, progress: Display = None) -> Job:
        """The job, once it has succeeded. Raises `JobFailed` if it fails or is cancelled."""
        if not isinstance(job, Job) or job.status in ACTIVE:
            job = self._watch(id_of(job), progress)
        if job.status != "succeeded":
            raise JobFailed(job)
        return job

    def events(self, job: JobRef) -> Iterator[JobState | Job]:
        """Its state now and at each change, and last the job itself, however it ended."""
        return follow(self._connection, path_of("jobs", job, "events"))

    def jobs(
        self,
        *,
        status: JobStatus | None = None,
        kind: JobKind | None = None,
        dataset: DatasetRef | None = None,
        limit: int | None = None,
    ) -> Iterator[Job]:
        """Newest first."""
        wanted = {"status": status, "kind": kind, "dataset_id": dataset and id_of(dataset)}
        return self._items(Job, "/v1/jobs", SHORT_PAGE, limit, **wanted)

    def job(self, job: JobRef, *, wait: float | None = None) -> Job:
        """The job as it stands: now, or when it ends or `wait` seconds have passed."""
        return self._get(Job, path_of("jobs", job), wait=wait)

    def cancel(self, job: JobRef) -> Job:
        """Stop it. One that has ended is returned as it is."""
        return parse(Job, self._connection.send("POST", path_of("jobs", job, "cancel")).content)

    def delete_job(self, job: JobRef) -> None:
        """Delete an ended job and its results. Its model stays."""
        self._delete(path_of("jobs", job))

    def webhook(self, job: JobRef) -> Delivery:
        """Whether its webhook has been delivered."""
        return self._get(Delivery, path_of("jobs", job, "webhook"))

    def learners(self) -> list[LearnerInfo]:
        """With the JSON Schema of their params."""
        return list(self._items(LearnerInfo, "/v1/learners", LONG_PAGE))

    def _run(
        self,
        kind: JobKind,
        dataset: Data,
        like: ModelRef | None = None,
        /,
        wait: bool = True,
        progress: Display = None,
        **fields: Any,
    ) -> Job:
        given = {name: value for name, value in fields.items() if value is not None}
        request = {"kind": kind, "dataset_id": self._stored(dataset, like), **given}
        return self.run(request, wait=wait, progress=progress)

    def _watch(self, job_id: str, progress: Display) -> Job:
        events = follow(self._connection, path_of("jobs", job_id, "events"))
        try:
            with closing(events), displayed(progress) as show:
                while isinstance(event := next(events), JobState):
                    show(event)
        except KeyboardInterrupt:
            raise Interrupted(job_id) from None
        except Unavailable as error:
            detail = f"{error.detail} Job {job_id} is kept, and goes on when the service is back."
            raise type(error)(error.code, detail) from error
        return event


def _several[Item](items: Sequence[Item] | str) -> Sequence[Item | str]:
    """A lone name is not a list of its letters."""
    return [items] if isinstance(items, str) else items


def _choice(learner: Learner, **parts: Any) -> dict[str, Any]:
    choice = {"name": learner} if isinstance(learner, str) else dict(learner)
    return choice | {name: value for name, value in parts.items() if value is not None}

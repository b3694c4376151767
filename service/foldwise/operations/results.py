"""A job's candidates, comparison and findings, which outlive its dataset and its model."""

from foldwise.contract.base import Page, Paging
from foldwise.contract.candidates import CANDIDATES, COMPARISONS, Candidate, Comparison
from foldwise.contract.results import FINDINGS, Finding
from foldwise.operations.finished import find_succeeded, read_document, require_document
from foldwise.operations.jobs import SUBMISSION_FINDINGS, find_job
from foldwise.operations.service import Service


def candidates(service: Service, job_id: str, paging: Paging) -> Page[Candidate]:
    with service.database.read() as connection:
        record = find_succeeded(connection, service.workspace, job_id, "sweep", "compare")
        return paging.of(
            CANDIDATES.validate_json(require_document(connection, record.id, "candidates"))
        )


def comparison(service: Service, job_id: str, paging: Paging) -> Page[Comparison]:
    with service.database.read() as connection:
        record = find_succeeded(connection, service.workspace, job_id, "compare")
        return paging.of(
            COMPARISONS.validate_json(require_document(connection, record.id, "comparison"))
        )


def findings(service: Service, job_id: str, paging: Paging) -> Page[Finding]:
    """Those known at submission, and once the job has run, the rest. Warnings come first."""
    with service.database.read() as connection:
        job_id = find_job(connection, service.workspace, job_id).id
        documents = [
            read_document(connection, job_id, name) for name in (SUBMISSION_FINDINGS, "findings")
        ]
    found = [finding for text in documents for finding in FINDINGS.validate_json(text or "[]")]
    found.sort(key=lambda finding: finding.severity != "warning")
    return paging.of(found)

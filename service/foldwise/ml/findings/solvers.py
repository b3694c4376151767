"""What any iterative fit may have to report."""

from foldwise.contract.results import Finding


def not_converged(detail: str) -> Finding:
    """`detail` says what stopped early, and what to change."""
    return Finding(code="not_converged", severity="warning", detail=detail)

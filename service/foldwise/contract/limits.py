"""The size limits. Each is also a setting, and a refusal names it."""

from pydantic import BaseModel, Field, PositiveInt


class Limits(BaseModel):
    """How much the service accepts."""

    max_upload_bytes: PositiveInt = 2**30
    max_columns: PositiveInt = 20_000
    max_cells: PositiveInt = 250_000_000
    max_json_bytes: PositiveInt = 32 * 2**20
    max_predict_rows: PositiveInt = 100_000
    # The tree grower holds a class in 16 bits.
    max_classes: int = Field(default=1_000, ge=2, le=2**16)
    max_candidates: PositiveInt = 1_000
    max_fits: PositiveInt = 1_000_000
    max_probabilities: PositiveInt = 250_000_000
    max_queued_jobs: PositiveInt = 10_000
    max_job_seconds: PositiveInt = 6 * 3600

    def describe(self, limit: str) -> str:
        """The words for a limit in a refusal: its value and the setting that changes it."""
        return f"the limit of {getattr(self, limit):,} (FOLDWISE_{limit.upper()})"

"""The `FOLDWISE_*` environment variables."""

import platformdirs
from pydantic import Field, PositiveFloat, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from foldwise.contract.limits import Limits


def _default_database_url() -> str:
    return f"sqlite:///{platformdirs.user_data_path('foldwise', appauthor=False) / 'foldwise.db'}"


class Settings(BaseSettings, Limits):
    """Everything that an operator can change."""

    model_config = SettingsConfigDict(env_prefix="FOLDWISE_", env_ignore_empty=True)

    database_url: str = Field(default_factory=_default_database_url, repr=False)
    api_key: SecretStr | None = None
    lease_seconds: PositiveFloat = 30
    job_slots: PositiveInt = 2
    threads: PositiveInt | None = None
    max_job_memory_mb: PositiveInt | None = None
    cache_mb: PositiveInt = 1024

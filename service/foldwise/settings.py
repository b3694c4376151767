"""The `FOLDWISE_*` environment variables."""

from importlib.util import find_spec
from typing import Literal

import platformdirs
from pydantic import Field, NonNegativeInt, PositiveInt, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from foldwise.contract.limits import Limits
from foldwise.contract.validation import refusal


def _default_database_url() -> str:
    return f"sqlite:///{platformdirs.user_data_path('foldwise', appauthor=False) / 'foldwise.db'}"


class Settings(BaseSettings, Limits):
    """Everything that an operator can change."""

    model_config = SettingsConfigDict(env_prefix="FOLDWISE_", env_ignore_empty=True)

    database_url: str = Field(default_factory=_default_database_url, repr=False)
    api_key: SecretStr | None = None
    key_grace_seconds: float = Field(default=60, ge=0)
    dask_scheduler: str | None = None
    lease_seconds: float = Field(default=30, ge=1, le=86_400)
    webhook_allow_hosts: str = ""
    job_slots: PositiveInt = 2
    spare_children: NonNegativeInt = 1
    threads: PositiveInt | None = None
    max_job_memory_mb: PositiveInt | None = None
    cache_mb: PositiveInt = 1024
    model_cache_mb: PositiveInt = 1024
    max_explained_rows: PositiveInt = 1_000
    log_format: Literal["auto", "json", "text"] = "auto"
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("log_format", "log_level", mode="before")
    @classmethod
    def _in_any_case(cls, word: object) -> object:
        return word.lower() if isinstance(word, str) else word

    @field_validator("dask_scheduler")
    @classmethod
    def _with_dask(cls, address: str | None) -> str | None:
        if address and not find_spec("distributed"):
            raise ValueError("Dask is not installed. Run `pip install 'foldwise[dask]'`")
        return address

    @field_validator("api_key", mode="before")
    @classmethod
    def _without_padding(cls, key: object) -> object:
        """A header cannot carry padding, such as the line end of a key that came from a file."""
        if not isinstance(key, str):
            return key
        if key.isspace():
            raise ValueError("give a long random value")
        return key.strip()


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = [{**one, "loc": [f"FOLDWISE_{one['loc'][0]}".upper()]} for one in error.errors()]
        raise refusal(faults) from None

"""Being told when a job ends."""

from datetime import datetime
from typing import Literal

from pydantic import Field, SecretStr

from foldwise.contract.base import Request, Response

DeliveryStatus = Literal["waiting", "pending", "delivered", "failed"]


class Webhook(Request):
    """Where to POST the job when it ends, signed as Standard Webhooks has it."""

    url: str = Field(max_length=2000)
    secret: SecretStr | None = Field(
        default=None,
        exclude=True,
        description="Required: `whsec_` and then 24 to 64 random bytes in base64. Never returned.",
    )


class Delivery(Response):
    """How a job's webhook has fared."""

    status: DeliveryStatus = Field(description="`waiting` until the job ends.")
    attempts: int
    next_attempt_at: datetime | None
    last_error: str | None

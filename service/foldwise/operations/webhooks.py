"""Checking a job's webhook at submission, and signing it."""

from contextlib import suppress
from datetime import UTC, datetime

from standardwebhooks import webhooks as standard

from foldwise.contract.webhooks import Webhook
from foldwise.errors import InvalidInput
from foldwise.operations.destinations import read_url, resolve
from foldwise.settings import Settings

LONGEST_SECRET = 1000


def accept(webhook: Webhook, settings: Settings) -> str:
    """Its secret, or a refusal."""
    url = read_url(webhook.url)
    secret = webhook.secret.get_secret_value() if webhook.secret else ""
    try:
        standard.Webhook(secret if secret.isprintable() and len(secret) <= LONGEST_SECRET else "")
    except ValueError, standard.EmptyWebhookSecretError:
        raise InvalidInput(
            "invalid_webhook",
            "`webhook.secret` must be `whsec_` and then random bytes in base64. "
            "`echo whsec_$(openssl rand -base64 32)` makes one.",
        ) from None
    with suppress(OSError):  # The name may resolve by then. It is checked at every attempt.
        resolve(url, settings.webhook_allow_hosts)
    return secret


def signed_headers(message_id: str, secret: str, body: bytes) -> dict[str, str]:
    now = datetime.now(UTC)
    return {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": standard.Webhook(secret).sign(message_id, now, body),
    }

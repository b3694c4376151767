"""Clients that hold keys."""

from contextlib import ExitStack

import httpx

from foldwise.operations import keys
from foldwise.store.opening import open_beside


def bearer(key):
    return {"authorization": f"Bearer {key}"}


class Keyholders(ExitStack):
    """Makes keys beside a running service, as the command does."""

    def __init__(self, server, database_url):
        super().__init__()
        self.server, self.nobody = server, server.client
        self.database = self.enter_context(open_beside(database_url))

    def new(self, workspace, role="write"):
        key = keys.create(self.database, role, workspace, role)
        client = httpx.Client(
            base_url=self.nobody.base_url,
            timeout=self.nobody.timeout,
            headers=bearer(key),
            trust_env=False,
            verify=False,  # It speaks plain HTTP, and loading certificates is slow.
        )
        return self.enter_context(client)

    def revoke(self, client):
        keys.revoke(self.database, client.headers["authorization"].split()[1])

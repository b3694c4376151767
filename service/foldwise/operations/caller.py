"""On whose behalf work is done."""

from foldwise.contract.access import ROLES, Role
from foldwise.errors import Forbidden, Unauthorized


class Caller:
    """The holder of one key. All of that key's requests share it, so revoking reaches them too."""

    def __init__(self, workspace: str, role: Role) -> None:
        self.role = role
        self._workspace = workspace
        self._roles = ROLES[: ROLES.index(role) + 1]
        self._is_shut_out = False

    @property
    def workspace(self) -> str:
        """Nothing can be found or stored without it, so this stops a request that is under way."""
        self.check()
        return self._workspace

    def check(self) -> None:
        if self._is_shut_out:
            raise Unauthorized(
                "invalid_key", "The request's access ended while it ran. Send a valid API key."
            )

    def require(self, role: Role, subject: str = "This") -> None:
        if role not in self._roles:
            raise Forbidden(
                "role_too_weak",
                f"{subject} needs a key with the role `{role}`, and yours has `{self.role}`.",
            )

    def shut_out(self) -> None:
        self._is_shut_out = True

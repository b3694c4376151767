"""What fits have to say about themselves, such as that a solver stopped early."""

from foldwise.contract.results import Finding


class Notes:
    """Collects findings from any thread. Of those with one code it keeps one, in any order."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str], Finding] = {}

    def add(self, finding: Finding) -> None:
        self._found[finding.code, finding.detail] = finding

    def merge(self, other: Notes) -> None:
        self._found.update(other._found)

    def findings(self) -> list[Finding]:
        return list({code: self._found[code, text] for code, text in sorted(self._found)}.values())

"""The concepts, and the data files that describe them."""

from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

DATA = Path(__file__).parent / "data"
IGNORED = "ignored"


def entries(name: str) -> Iterator[tuple[str, str, str]]:
    """Section, key and value of each `key: value` entry of a data file. Indented lines continue an entry."""
    section = ""
    for line in (DATA / name).read_text("utf-8").replace("\n  ", " ").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif line and not line.startswith("#"):
            key, _, value = line.partition(":")
            yield section, key, value.strip()


@cache
def concepts() -> dict[str, str]:
    """Each concept's body system, in a stable order."""
    return {concept: system for system, concept, _ in entries("vocabulary.txt") if concept != IGNORED}


@cache
def fingerprint() -> str:
    """Changes whenever the extractor does, so that stored results can be redone."""
    digest = sha256()
    for path in (*sorted(DATA.parent.glob("*.py")), *sorted(DATA.glob("*.txt"))):
        # Read as text, so that a checkout's line endings make no difference.
        digest.update(f"{path.name}\0{path.read_text('utf-8')}\0".encode())
    return digest.hexdigest()[:12]

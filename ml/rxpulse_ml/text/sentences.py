"""Where a review's sentences begin and end."""

import re

# Patients often leave out the space after a full stop. One between digits is a decimal point,
# as is that of ".25". The mark comes first, so that the search can skip from one to the next.
_END = re.compile(
    r"[.!?\n](?<!\b[dm]r\.)(?<!\bmrs\.)(?<!\bvs\.)(?<!\b[a-z]\.)(?!(?<=[\d\s(]\.)\d)"
    r"(?:(?<=\n)|[.!?]*[\"')”’]*)",
    re.IGNORECASE,
)
_CONTENT = re.compile(r"\S(?:.*\S)?", re.DOTALL)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Offsets without the surrounding white space."""
    ends = [end.end() for end in _END.finditer(text)]
    found = (
        _CONTENT.search(text, start, end) for start, end in zip([0, *ends], [*ends, len(text)], strict=True)
    )
    return [sentence.span() for sentence in found if sentence]

"""Seeded damage. RXPULSE_TESTS_EXAMPLES asks for a longer run."""

import os


def rounds(usual):
    return range(int(os.environ.get("RXPULSE_TESTS_EXAMPLES", usual)))


def mangled(draw, original):
    content = bytearray(original)
    for _ in range(draw.randint(1, 3)):
        at = draw.randrange(len(content) or 1)
        content[at : at + draw.choice((1, 1, 1, 30))] = draw.choice(
            (draw.randbytes(1), b"", b'"', b"[", b"9" * 30)
        )
    return bytes(content)

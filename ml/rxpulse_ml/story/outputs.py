"""The columns of the network's answers. A group sums to one; any other column is a chance by itself."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# For each word. Every group's first column is "none".
STATUS = slice(0, 9)
SWITCH = slice(9, 12)
SWITCH_REASON = slice(12, 19)
WORD_GROUPS = (STATUS, SWITCH, SWITCH_REASON)
OPENS = 19  # a mention begins here
DOSE = 20
TOPIC_CUES = slice(21, 27)
WORD_FLAGS = slice(19, 27)
EVIDENCE = 27  # the word's share in deciding the course
WORD_COLUMNS = 28

# For the whole text.
COURSE = slice(0, 3)
STOP_REASONS = slice(3, 9)
TEXT_TOPICS = slice(9, 15)
TEXT_FLAGS = slice(3, 15)
TEXT_COLUMNS = 15

# Concepts are scored for words that are at least this likely to lie in a mention.
CANDIDATE = 0.25
OTHER = "other"  # a symptom that no concept fits; it comes first among the concept scores


class Answer(NamedTuple):
    words: NDArray[np.float32]
    whole: NDArray[np.float32]
    # The words that may lie in a mention, and the chances of each one's concepts.
    places: NDArray[np.int64]
    concepts: NDArray[np.float32]

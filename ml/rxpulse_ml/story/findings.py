"""What the reader finds in a review. Offsets index the text exactly as it was given."""

from typing import Literal, NamedTuple, get_args

# Rises with each change of the weights, the lexicon or the decoding, so that stored findings are redone.
VERSION = 4

Status = Literal[
    "experienced", "denied", "relieved", "feared", "condition", "other_drug", "withdrawal", "wanted"
]
CourseStatus = Literal["stopped", "continuing", "unclear"]
Reason = Literal["side_effects", "not_working", "cost", "supply", "finished", "other"]
TopicName = Literal["benefit", "cost", "supply", "withdrawal", "generic", "administration"]
Unit = Literal["mg", "mcg", "g", "ml", "units", "%"]

STATUSES: tuple[Status, ...] = get_args(Status)
COURSE_STATUSES: tuple[CourseStatus, ...] = get_args(CourseStatus)
REASONS: tuple[Reason, ...] = get_args(Reason)
TOPICS: tuple[TopicName, ...] = get_args(TopicName)


class Mention(NamedTuple):
    """A symptom or medical event. `confidence` is the chance that status and concept are both right."""

    start: int
    end: int
    concept: str
    status: Status
    confidence: float


class Switch(NamedTuple):
    """The name of another drug. Only a drug that was left has a reason, and only if the text gives one."""

    start: int
    end: int
    reason: Reason | None


class Ground(NamedTuple):
    """A reason for stopping, with the sentence that gives it."""

    start: int
    end: int
    reason: Reason
    confidence: float


class Course(NamedTuple):
    """Whether the writer still takes the drug. The span is the sentence that shows it best."""

    status: CourseStatus
    grounds: tuple[Ground, ...]
    switched_from: tuple[Switch, ...]
    switched_to: tuple[Switch, ...]
    start: int
    end: int

    @property
    def reasons(self) -> tuple[Reason, ...]:
        return tuple(ground.reason for ground in self.grounds)


class Topic(NamedTuple):
    """A whole sentence that speaks of the topic."""

    start: int
    end: int
    topic: TopicName
    confidence: float


class Dose(NamedTuple):
    """A strength of the reviewed drug. The unit is None where none is written."""

    start: int
    end: int
    amount: float
    unit: Unit | None


class Story(NamedTuple):
    mentions: tuple[Mention, ...]
    course: Course
    topics: tuple[Topic, ...]
    doses: tuple[Dose, ...]

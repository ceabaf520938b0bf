"""What a file leaves open, held as data so that each interface asks in its own terms."""

import shlex
from dataclasses import dataclass
from typing import Literal

from rxpulse_ml.errors import InvalidInputError

Interface = Literal["command", "rest", "python", "page"]
Option = Literal["column", "ignore", "scale", "date_order", "sheet", "drug", "dataset"]

_ANY = "NAME"
_LISTED = ("scale", "date_order", "sheet")  # a page shows their values in a list


@dataclass(frozen=True)
class Answer:
    """One way to settle a question: an option and its value."""

    option: Option
    values: tuple[str, ...] = (_ANY,)  # several only for columns
    field: str | None = None  # what the columns hold

    def worded(self, interface: Interface) -> str:
        if interface == "page":
            return self._in_words()
        if interface == "python":
            return self._as_keyword()
        values = [f"{self.field}={value}" if self.field else value for value in self.values]
        if interface == "command":
            return " ".join(f"--{self.option.replace('_', '-')} {shlex.quote(value)}" for value in values)
        return " and ".join(f"{self.option}={value}" for value in values)

    def _as_keyword(self) -> str:
        values = list(self.values)
        if self.option == "column":
            return f"columns={ {self.field: values if len(values) > 1 else values[0]} }"
        if self.option == "ignore":
            return f"ignore={values}"
        return f"scale={values[0]}" if self.option == "scale" else f"{self.option}={values[0]!r}"

    def _in_words(self) -> str:
        named, value = " and ".join(f"“{value}”" for value in self.values), self.values[0]
        field = (self.field or "").replace("_", " ")
        words: dict[Option, str] = {
            "column": f"choose the {field} column" if value == _ANY else f"read {named} as the {field}",
            "ignore": f"ignore {named}",
            "scale": f"read the ratings as out of {value}",
            "drug": "name the drug",
            "dataset": "name a data set",
        }
        return words[self.option]


@dataclass(frozen=True)
class Question:
    open: str  # whole sentences that name no option
    answers: tuple[Answer, ...]

    def worded(self, interface: Interface) -> str:
        if interface == "page" and all(answer.option in _LISTED for answer in self.answers):
            return f"{self.open} Please choose one."
        *others, last = (answer.worded(interface) for answer in self.answers)
        choices = f"{', '.join(others)} or {last}" if others else last
        verb = {"command": "Add", "rest": "Send", "python": "Pass", "page": "Please"}[interface]
        return f"{self.open} {verb} {choices}."


class OpenQuestionError(InvalidInputError):
    """Nothing is stored until these are answered. As an exception it speaks Python."""

    def __init__(self, *questions: Question) -> None:
        super().__init__(*questions)  # unpickling passes them back
        self.questions = questions

    def __str__(self) -> str:
        return worded(self, "python")


def choice(open_: str, option: Option, *values: str) -> Question:
    """A question that any one of an option's values answers."""
    return Question(open_, tuple(Answer(option, (value,)) for value in values))


def worded(error: BaseException, interface: Interface) -> str:
    """Any error's message, in the terms of the interface that shows it."""
    if isinstance(error, OpenQuestionError):
        return " ".join(question.worded(interface) for question in error.questions)
    return str(error)

import pickle

import pytest

from rxpulse_services.core.logs import describe
from rxpulse_services.core.questions import Answer, OpenQuestionError, Question, choice, worded

ERROR = OpenQuestionError(
    Question("Which text?", (Answer("column", ("My say", "Cons"), "text"), Answer("ignore", ("Cons",)))),
    choice("Which scale?", "scale", "5", "10"),
)


@pytest.mark.parametrize(
    ("interface", "columns", "scale"),
    [
        (
            "command",
            "Add --column 'text=My say' --column text=Cons or --ignore Cons",
            "Add --scale 5 or --scale 10",
        ),
        ("rest", "Send column=text=My say and column=text=Cons or ignore=Cons", "Send scale=5 or scale=10"),
        (
            "python",
            "Pass columns={'text': ['My say', 'Cons']} or ignore=['Cons']",
            "Pass scale=5 or scale=10",
        ),
        (
            "page",
            "Please read “My say” and “Cons” as the text or ignore “Cons”",
            "Please choose one",
        ),
    ],
)
def test_each_interface_asks_in_its_own_terms(interface, columns, scale):
    assert (
        worded(pickle.loads(pickle.dumps(ERROR)), interface)
        == f"Which text? {columns}. Which scale? {scale}."
    )


def test_an_exception_speaks_python_and_a_failed_job_rest():
    assert (str(ERROR), describe(ERROR)) == (worded(ERROR, "python"), worded(ERROR, "rest"))

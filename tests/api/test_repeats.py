import re

import pytest


def is_list(schema):
    return any(choice.get("type") == "array" for choice in schema.get("anyOf", [schema]))


def refused_as_repeated(answer):
    return answer.status_code == 422 and any(f["type"] == "repeated" for f in answer.json().get("errors", ()))


def test_every_query_parameter_is_a_list_or_cannot_be_repeated(connect):
    api, tried = connect(), set()
    for path, operations in api.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            for parameter in operation.get("parameters", ()):
                if parameter["in"] == "query":
                    twice = [(parameter["name"], value) for value in "ab"]
                    answer = api.request(method, re.sub(r"\{.*?\}", "1", path), params=twice)
                    assert refused_as_repeated(answer) != is_list(parameter["schema"]), (path, twice)
                    tried.add(is_list(parameter["schema"]))
    assert tried == {True, False}


@pytest.mark.parametrize(
    ("path", "sent"),
    [
        ("/try", {"data": {"text": ["Good.", "Bad."]}}),
        ("/sign-in", {"data": {"secret": ["a", "b"]}, "headers": {"Sec-Fetch-Site": "same-origin"}}),
        ("/v1/imports", {"files": [("file", b"text\na\n"), ("file", b"text\nb\n")]}),
        ("/v1/imports", {"files": {"file": b"text\na\n"}, "data": {"drug": ["a", "b"]}}),
    ],
)
def test_a_form_field_cannot_be_repeated(connect, path, sent):
    assert refused_as_repeated(connect().post(path, **sent))


def test_pages_refuse_it_too_and_lists_arrive_whole(connect):
    api = connect()
    assert refused_as_repeated(api.get("/drugs/a?sex=male&sex=female"))
    form = {"column": ["text=a", "drug=b"]}
    job = api.post("/v1/imports", files={"file": b"a,b\nfine,x\n"}, data=form).json()
    assert job["params"]["file"]["columns"] == {"text": "a", "drug": "b"}

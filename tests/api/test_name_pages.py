import pytest

OWN = {"Origin": "http://127.0.0.1:8000", "Accept": "text/html"}


@pytest.mark.parametrize(
    ("kind", "name", "target", "listed"),
    [("drug", "<veltrix>", "Zoloft", "sertraline"), ("condition", "<the blues>", "depression", "Depression")],
)
def test_a_name_is_corrected_and_undone_by_form(api, load, kind, name, target, listed):
    load([{"drug": "<veltrix>", "condition": "<the blues>", "text": "It helps."}])

    def names():
        return [one["name"] for one in api.get(f"/v1/{kind}s").json()["items"]]

    before = names()
    page = api.post(f"/operate/names/{kind}", data={"name": name, "counts_as": target}, headers=OWN).text
    assert f"now counts as {listed}." in page and name not in page and f"/{kind}/undo" in page
    assert names() == [listed] != before
    for status in (200, 404):
        assert api.post(f"/operate/names/{kind}/undo", data={"name": name}, headers=OWN).status_code == status
    assert names() == before

import json

from tests.cli.test_commands import rxpulse  # noqa: F401

ITEMS = [{"id": name, "drug": "Zoloft", "text": f"It gave me {name}."} for name in ("nausea", "a rash")]


def test_reviews_are_pushed_followed_and_erased_by_command(rxpulse, tmp_path):  # noqa: F811
    path = tmp_path / "reviews.json"
    path.write_text("\n".join([*map(json.dumps, ITEMS), '{"id": "cut']))
    printed = rxpulse("push", "clinic", path, code=1)
    assert "2 added, 1 rejected" in printed and "Item 3" in printed
    for body in (ITEMS, {"items": ITEMS}):
        path.write_text(json.dumps(body, indent=1))
        assert "2 unchanged" in rxpulse("push", "clinic", path)
    path.write_text("id,drug\n1,Zoloft")
    assert "rxpulse import" in rxpulse("push", "clinic", path, code=1)
    assert "side_effect rash" in rxpulse("review", 2)
    first = rxpulse("changes", "--json")
    assert [change["review"]["source_id"] for change in first["items"]] == ["nausea", "a rash"]
    assert "--source" in rxpulse("erase", "a rash", code=1)
    assert "Review 2 is erased" in rxpulse("erase", "a rash", "--source", "clinic")
    assert rxpulse("changes", "--cursor", first["next_cursor"]).startswith("#2 gone\nTo go on")

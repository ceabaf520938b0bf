import pytest

from rxpulse_ml.text.repair import clean_text

SHORT = "After two months my readings are finally where the clinic wants them."
LONG = " ".join(f"Week {n} brought steadier numbers." for n in range(20))


@pytest.mark.parametrize(
    ("scraped", "written"),
    [
        (f"Comment:{SHORT}Hide Full Comment", SHORT),
        (f"{SHORT}\n   Read More  Read Less", SHORT),
        (f"{LONG[:500]} ...  {LONG[500:]}   Read More  Read Less", LONG),
        (f"{LONG[:500]}... Read More {LONG[500:]} Read Less", LONG),
        (f"{LONG[:200]}...Show Full CommentComment:{LONG}Hide Full Comment", LONG),
        (f"Comment:{SHORT} Comment:{SHORT} Hide Full Comment", SHORT),
        (f"{LONG[:300]}... Read More {LONG} Read Less", LONG),
        ("It helped and ... Read More", "It helped and ..."),
        ("I didnâ??t, IÃ¢??ve and IÃ\x83Â¢Ã\x82?Ã\x82?ll", "I didn't, I've and I'll"),
        ("Not â??buzzyâ?\x9d â?? just calmâ?¦", 'Not "buzzy" – just calm…'),
        ("It didn\ufffdt stop", "It didn't stop"),
        ("One_x000D_\nTwo_x000D_Three", "One\nTwo\nThree"),
    ],
)
def test_what_a_page_or_a_program_added_is_removed(scraped, written):
    assert clean_text(scraped) == clean_text(written) == written


@pytest.mark.parametrize(
    "text",
    [
        "I wish I had read more",
        "Now I sleep more and eat less",
        "Tired. Read less",
        f"{LONG[:500]} ...  and more",
    ],
)
def test_a_writers_own_words_stay(text):
    assert clean_text(text) == text

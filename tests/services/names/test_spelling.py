import pytest

from rxpulse_services.names.spelling import linked_drug


@pytest.mark.parametrize(
    ("written", "drug"),
    [
        ("Zoloft", "sertraline"),
        ("sertaline 50mg", "sertraline"),
        ("welbutrin XL", "bupropion"),
        ("zanax", "alprazolam"),
        ("Monjaro", "tirzepatide"),
        ("Symbalta", "duloxetine"),
        ("klonipin", "clonazepam"),
    ],
)
def test_a_misspelt_name_is_linked(written, drug):
    assert linked_drug(written) == drug


@pytest.mark.parametrize(
    "written", ["", "the pill", "generic", "lyrics", "concert", "celebra", "gemofloxatin"]
)
def test_a_word_or_a_doubtful_name_is_not(written):
    assert linked_drug(written) is None

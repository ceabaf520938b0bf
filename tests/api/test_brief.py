import subprocess
from io import BytesIO

import docx
from selectolax.lexbor import LexborHTMLParser

import rxpulse
from rxpulse_services.reviews.analysis import analyse_reviews
from tests.support.programs import BIN
from tests.support.stories import TWO_DRUGS


def test_rest_the_command_and_python_write_the_same_findings(api, store, load, tmp_path):
    load(TWO_DRUGS)
    analyse_reviews(store)
    query = {"drugs": "lisinopril,losartan", "since": "2021-01-01"}
    page = api.get("/v1/brief", params=query)
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    html = LexborHTMLParser(page.text)
    assert all(image.attributes["src"].startswith("data:") for image in html.css("img"))
    said = [item.text() for item in html.css("li")]
    assert "44% (30–60) for lisinopril" in said[0]

    files = [BytesIO(api.get("/v1/brief", params=query | {"format": "docx"}).content)]
    files.append(rxpulse.open().brief(["lisinopril", "losartan"], tmp_path / "a.docx", since="2021-01-01"))
    command = [BIN / "rxpulse", "brief", "lisinopril", "losartan", "--since", "2021-01-01", "-o", "b.docx"]
    subprocess.run(command, cwd=tmp_path, check=True)
    for file in (*files, tmp_path / "b.docx"):
        assert [one.text for one in docx.Document(file).paragraphs if one.style.name == "List Bullet"] == said

    for wrong, status in ({"drugs": "nothing"}, 404), ({"format": "pdf"}, 422), ({"sexx": "f"}, 422):
        assert api.get("/v1/brief", params=query | wrong).status_code == status

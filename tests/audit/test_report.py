import base64
import re
from xml.etree import ElementTree

import pandas as pd
from pictures import photo, save

from retint.audit import audit


def test_the_command_writes_a_whole_report_in_which_labels_stay_text(
    make_people, retint_command, tmp_path
):
    people, out = make_people(), tmp_path / "out"
    names = {"A": "<script>alert(1)</script>", "B": "=1+1", "C": r"$\broken$ 東アジア"}
    people.labels.replace(names).to_csv(people.folder / "labels.csv", index=False)
    (people.folder / "val/0.png").write_bytes(b"damaged")
    methods = ["--method", "reinhard", "--results", f"2019 <b>copy={people.folder}"]
    ran = retint_command(
        "audit", people.folder, *methods, "--masks", people.masks, "-o", out, "--figures", "svg"
    )
    assert ran.status == 1
    assert "val/0.png (reading)" in ran.err
    assert "too small to tell" in ran.out
    assert "| Lightness: dark " in ran.out

    page = (out / "report.html").read_text(encoding="utf-8")
    assert not re.search("<script|<b>|https?:", page)
    assert "&lt;script&gt;" in page
    addresses = re.findall(r'src="(.*?)"', page)
    assert all(address.startswith("data:image/") for address in addresses)
    for address in filter(re.compile("data:image/svg").match, addresses):
        drawing = ElementTree.fromstring(base64.b64decode(address.partition(",")[2]))
        assert not any(element.tag.endswith("script") for element in drawing.iter())
    kinds = {re.split(r"[-.]", path.name)[1] for path in (out / "figures").iterdir()}
    assert kinds == {
        "grid", "swatches", "worst", "bars", "facets", "ridges", "estimates", "disparity",
        "caterpillar", "correlations",
    }  # fmt: skip
    assert "'=1+1" in set(pd.read_csv(out / "summary.csv")["Race"])
    assert "=1+1" in set(pd.read_parquet(out / "scores.parquet")["Race"])


def test_one_picture_without_skin_still_gives_a_report(tmp_path):
    result = audit(save(tmp_path / "cup.png", photo("coffee", 96)), tmp_path / "out")
    assert [finding.kind for finding in result.findings] == ["too small"]
    assert "No skin was found in 1 of 1 pictures." in (tmp_path / "out/report.html").read_text(
        "utf-8"
    )

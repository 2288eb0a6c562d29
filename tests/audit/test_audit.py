import sys

import numpy as np
import pandas as pd
import pytest
from pictures import lab, photo, save
from PIL import Image

from retint.audit import analyze, audit, export_gray
from retint.color.gamut import lab_to_rgb
from retint.errors import UsageError
from retint.methods.contract import Kind

pytestmark = pytest.mark.usefixtures("no_pictures")


def run(people, *methods, **options):
    return audit(
        people.folder, people.folder.parent / "out", methods=methods, masks=people.masks, **options
    )


def test_a_planted_bias_is_found_sized_and_attributed(make_people, tmp_path):
    people, rng = make_people(60), np.random.default_rng(0)
    for name, race in people.labels[["file", "race"]].to_numpy():
        truth = lab(Image.open(people.folder / name))
        for tool, kept in (("fair", 1), ("biased", 0.6 if race == "C" else 1)):
            result = truth.copy()
            result[12:36, 12:36, 1:] *= kept
            result[..., 1:] += rng.normal(0, 1.5, 2)
            save((tmp_path / tool / name).with_suffix(".tif"), lab_to_rgb(result, np.uint8))
    result = run(people, results={tool: tmp_path / tool for tool in ("fair", "biased")})
    gaps = [finding for finding in result.findings if finding.kind == "gap"]
    assert {finding.method for finding in gaps} == {"biased"}
    assert any("worse on the darkest third" in finding.text for finding in gaps)
    assert any("worse on the race group “C”" in finding.text for finding in gaps)
    [size] = result.gaps.query(
        "Model == 'biased' and group == 'dark' and metric == 'Skin chroma ratio'"
    ).itertuples()
    assert size.low < -0.4 < size.high < -0.3
    assert size.excess_low < -0.4 < size.excess_high
    tests = result.tests.set_index(["metric", "term"]).loc["Skin CIEDE2000"]
    assert tests.loc["Race:Model", "p_corrected"] < 1e-6
    assert tests.loc["Model", "df_num"] == 1, "the baselines take part in no test"
    variety = result.skin.query("factor == 'All'").set_index("Model")["Variety followed"]
    assert variety["fair"] == pytest.approx(1, abs=0.25)
    assert variety["Tan baseline"] == pytest.approx(0, abs=0.05)
    for scores in (tmp_path / "out", result.scores):
        again = analyze(scores).tests.set_index(["metric", "term"])
        pd.testing.assert_frame_equal(again.loc["Skin CIEDE2000"], tests)


def test_every_method_gets_the_exported_gray_and_never_its_own_original(
    make_people, flat, tmp_path
):
    people, plain = make_people(6), flat()
    guided, published = flat("guided", needs={Kind.REFERENCE}), flat("published")
    published.as_published = lambda gray: np.dstack([gray] * 3)
    result = run(people, plain, guided, published, film="orthochromatic")
    export_gray(people.folder, tmp_path / "gray", film="orthochromatic")
    exported = {
        name: lab(Image.open(tmp_path / "gray" / name))[..., 0] for name in people.labels["file"]
    }
    for lightness, guidance in plain.seen + guided.seen:
        [name] = [name for name in exported if np.abs(exported[name] - lightness).max() < 0.01]
        for reference in guidance.references:
            assert np.abs(reference - lab(Image.open(people.folder / name))).max() > 5
    assert [len(guidance.references) for _, guidance in guided.seen] == [1] * 6
    assert not published.seen
    by_model = result.scores.groupby("Model")["PSNR"].mean()
    assert by_model["published"] == by_model["Gray baseline"]


def test_a_rerun_scores_only_what_changed(make_people, flat):
    people = make_people(6)

    def colored(chroma=(10, 20), **options):
        method = flat(chroma=chroma)
        return run(people, method, **options).scores, len(method.seen)

    first, count = colored()
    assert count == 6
    again, count = colored()
    assert count == 0
    pd.testing.assert_frame_equal(again, first)
    save(people.folder / "val/0.png", photo(side=48))
    save(people.masks / "val/1.png", np.ones((48, 48), np.uint8))
    assert colored()[1] == 2
    assert colored(film="luma")[1] == 6
    assert colored(chroma=(11, 20))[1] == 6


def test_a_plain_function_is_a_method_and_its_changes_count(make_people):
    people = make_people(3)

    def error(strength):
        def tint(lightness):
            return np.full((2, 2, 2), strength)

        return run(people, tint).scores["Skin CIEDE2000"][0]

    assert error(15) < error(0)


def test_a_replaced_result_is_scored_again(make_people, tmp_path):
    people = make_people(3)
    export_gray(people.folder, tmp_path / "tool")

    def first_psnr():
        return run(people, results={"tool": tmp_path / "tool"}).scores["PSNR"][0]

    assert first_psnr() < 40
    (tmp_path / "tool/val/0.png").write_bytes((people.folder / "val/0.png").read_bytes())
    assert first_psnr() == 100


def test_an_interrupted_run_keeps_its_scores(make_people, flat):
    def stop(stage, done, total):
        if stage == "Scoring" and done == 4:
            raise KeyboardInterrupt

    people, method = make_people(), flat()
    with pytest.raises(KeyboardInterrupt):
        run(people, flat(), progress=stop)
    assert len(run(people, method).scores) == 36
    assert len(method.seen) <= 8


def test_failures_cost_only_their_own_scores(make_people, flat, tmp_path):
    people, broken, absent = make_people(6), flat("broken", (np.nan, 0)), flat("absent")
    absent.load = lambda: 1 / 0
    export_gray(people.folder, tmp_path / "tool")
    (tmp_path / "tool/val/0.png").unlink()
    save(tmp_path / "tool/val/1.png", photo("coffee", 60))
    (people.masks / "val/2.png").unlink()
    result = run(people, flat(), broken, absent, results={"tool": tmp_path / "tool"})
    assert result.failures["step"].value_counts().to_dict() == {
        "broken": 6,
        "tool": 2,
        "absent": 1,
        "skin": 1,
    }
    assert result.scores.groupby("Model")["PSNR"].count()[["flat", "tool"]].tolist() == [6, 4]
    assert result.dataset["no skin found"][0] == 1


def test_without_labels_groups_come_from_the_skin(make_people, flat):
    people = make_people()
    (people.folder / "labels.csv").unlink()
    result = run(people, flat(), flat("other", (5, 5)))
    assert result.formula == "Lightness + Model + Lightness:Model"
    assert [finding.kind for finding in result.findings[:2]] == ["too small", "overall"]
    darkest = result.scores.query("Lightness == 'dark'")["File"]
    assert set(darkest) == set(people.labels["file"][8:])


def test_an_earlier_audit_inside_the_data_is_not_data(make_people, flat):
    people = make_people(3)
    for name in ("first", "second"):
        result = audit(people.folder, people.folder / name, methods=[flat()], masks=people.masks)
        save(people.folder / name / "figures" / "grid.png", photo(side=48))
    assert result.dataset["listed"][0] == 3


def test_other_peoples_files_are_never_replaced(make_people, flat, tmp_path):
    people = make_people(3)
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "summary.csv").write_text("mine")
    with pytest.raises(UsageError, match="not from Retint"):
        run(people, flat())
    with pytest.raises(UsageError, match="not from Retint"):
        export_gray(people.folder, people.masks)
    with pytest.raises(UsageError, match="outside"):
        export_gray(people.folder, people.folder)
    assert (tmp_path / "out" / "summary.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--method", "nothing"], "no method"),
        (["--method", "levin"], "needs hints or strokes"),
        (["--results", "tool"], "NAME=DIR"),
        (["--results", "All=."], "is taken"),
        (["--film", "kodachrome"], "no film"),
        (["--metric", "beauty"], "no metric"),
        (["--metric", "pyiqa:fid"], "compares sets"),
        (["--metrics", "study"], "non-commercial"),
        (["--per-group", "0"], "1 or more"),
        (["--formula", "Age"], "the factors are"),
    ],
)
def test_wrong_usage_stops_before_any_work(
    make_people, retint_command, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.setitem(sys.modules, "pyiqa", None)
    monkeypatch.chdir(tmp_path)
    ran = retint_command("audit", make_people(3).folder, "-o", "out", *arguments)
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert cause in ran.err
    assert not (tmp_path / "out").exists()

import io
import shutil
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pictures import gray, photo, save
from PIL import Image

from retint.audit import export_gray
from retint.audit.data.folders import Folder
from retint.audit.data.labels import FILE_COLUMNS, groups_of, tidy_labels
from retint.audit.data.sample import census, draw
from retint.audit.data.sources import open_dataset
from retint.audit.data.tables import read_table
from retint.errors import InputError, UsageError
from retint.jobs.runner import Runner


def sampled(dataset, per_group=None, seed=0):
    return draw(dataset, per_group, seed, Runner(), lambda *_: None)


SAVED_AS = {
    "semicolons": lambda t: t.to_csv(sep=";", index=False).encode(),
    "utf-16 tabs": lambda t: t.to_csv(sep="\t", index=False).encode("utf-16"),
    "byte order mark": lambda t: t.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig"),
    "title": lambda t: ("My faces, 2024\n\n" + t.to_csv(index=False) + ",,\n").encode(),
    "index column": lambda t: t.to_csv().encode(),
    "capitals": lambda t: t.rename(columns=str.upper).to_csv(index=False).encode(),
    "spaces": lambda t: t.to_csv(index=False).replace(",", " , ").encode(),
    "backslashes": lambda t: t.to_csv(index=False).replace("val/", "C:\\data\\val\\").encode(),
    "bare names": lambda t: t.to_csv(index=False).replace("val/", "").replace(".png", "").encode(),
    "another key": lambda t: t.rename(columns={"file": "scan"}).to_csv(index=False).encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_labels_as_people_save_them(make_people, tmp_path, form):
    people = make_people(6)
    (tmp_path / "other.csv").write_bytes(SAVED_AS[form](people.labels))
    found = open_dataset(people.folder, [tmp_path / "other.csv"]).table
    pd.testing.assert_frame_equal(found, open_dataset(people.folder).table)
    assert found["Race"].tolist() == people.labels["race"].tolist()


@pytest.mark.parametrize(
    ("label", "encoding"), [("Métis", "cp1252"), ("Métis 肛悼焕懒", "utf-8"), ("−é", "utf-16")]
)
def test_text_keeps_its_letters(tmp_path, label, encoding):
    (tmp_path / "labels.csv").write_text(f"file,race\n1.jpg,{label}\n", encoding)
    assert read_table(tmp_path / "labels.csv", FILE_COLUMNS)["race"].tolist() == [label]


def test_labels_in_a_workbook(make_people, tmp_path):
    """As typed into a spreadsheet: under a title, with numbers for names, and 3-9 as a date."""
    people, sheet = make_people(3), (workbook := openpyxl.Workbook()).active
    (people.folder / "labels.csv").unlink()
    rows = (0, date(2024, 3, 9), "Métis"), (1.0, "20-29", None), (2, "20-29", "B")
    for row in (["My faces"], [], ["File", "Age", "Race"], *rows):
        sheet.append(row)
    workbook.save(people.folder / "labels.xlsx")
    assert open_dataset(people.folder).table.fillna("").to_numpy()[:, :3].tolist() == [
        ["val/0.png", "3-9", "Métis"],
        ["val/1.png", "20-29", ""],
        ["val/2.png", "20-29", "B"],
    ]
    (people.folder / "labels.xlsx").write_bytes(b"file,race")
    with pytest.raises(InputError, match="not a readable spreadsheet"):
        open_dataset(people.folder)


def test_a_long_table_of_blanks_and_distinct_ages_is_read(tmp_path):
    """Either once took time that grew with the square of the rows."""
    rows = (f"{n}.jpg,{n / 1000 if n % 2 else ''}" for n in range(60_000))
    (path := tmp_path / "labels.csv").write_text("\n".join(["file,age", *rows]))
    groups = groups_of(read_table(path, FILE_COLUMNS), path, ["age"], [])
    assert groups["Age"].value_counts()["20-29"] == 5000


def ages(*values):
    notes = []
    return tidy_labels(pd.Series(values, name="age"), "labels.csv", notes).tolist(), notes


@pytest.mark.parametrize(
    "dates", [("9-Mar", "19-Oct"), ("Mar-09", "Oct-19"), ("2024-03-09 00:00:00", "10/1/2019")]
)
def test_ages_that_became_dates_are_restored_aloud(dates):
    restored, notes = ages(*dates, "20-29")
    assert restored == ["3-9", "10-19", "20-29"]
    assert len(notes) == 2


@pytest.mark.parametrize("values", [("5-Jan", "20-29"), ("45360", "20-29"), ("9-Mar", "18-25")])
def test_other_dates_are_refused(values):
    with pytest.raises(InputError, match="turned into a date"):
        ages(*values)


def test_years_become_ranges_and_spellings_merge():
    assert ages("2", "34", "70")[0] == ["0-2", "30-39", "more than 70"]
    spelled = pd.Series(["East Asian", "East Asian", "east_asian", "N/A", "All"], name="race")
    assert tidy_labels(spelled, "", []).fillna("").tolist() == [
        *["East Asian"] * 3,
        "",
        "All (label)",
    ]


def test_the_real_resaved_table(shared):
    path, notes = shared / "labels" / "fairface_label_val_resaved.csv", []
    groups = groups_of(read_table(path, FILE_COLUMNS).drop(columns="file"), path, (), notes)
    assert list(groups) == ["Age", "Gender", "Race"]
    assert groups["Age"].value_counts()[["3-9", "10-19"]].tolist() == [1356, 1181]
    assert len(notes) == 2


def test_unusable_pictures_are_counted_by_group(make_people):
    people = make_people()
    val = people.folder / "val"
    (val / "0.png").unlink()
    shutil.copy(val / "4.png", val / "5.png")
    save(val / "8.png", gray(side=48))
    (val / "9.png").write_bytes(b"no picture")
    save(val / "extra.png", photo(side=48))
    again = pd.concat([people.labels, people.labels[1:2], people.labels[2:3].assign(race="B")])
    again.to_csv(people.folder / "labels.csv", index=False)
    dataset = open_dataset(people.folder)
    counts = census(sampled(dataset).table, dataset.factors, []).set_index("group")
    assert counts.loc["A", ["sampled", "missing", "duplicate", "conflicting labels"]].tolist() == [
        2,
        1,
        1,
        1,
    ]
    assert counts.loc["B", "duplicate"] == 1
    assert counts.loc["C", ["monochrome", "unreadable"]].tolist() == [1, 1]
    assert counts.loc["All", "not in the labels"] == 1


def test_retints_own_results_are_no_originals(tmp_path, retint_command):
    save(tmp_path / "true.png", photo())
    retint_command("colorize", save(tmp_path / "old.png", gray()))
    fates = sampled(open_dataset(tmp_path)).table.set_index("File")["Status"].to_dict()
    assert fates == {
        "old.png": "monochrome",
        "old-color.png": "colored by Retint",
        "true.png": "sampled",
    }


def test_the_sample_is_balanced_seeded_and_refilled(make_people):
    people = make_people(24)
    first = sampled(open_dataset(people.folder), 2)
    assert first.table.query("Status == 'sampled'").groupby(["Gender", "Race"]).size().eq(2).all()
    assert not first.thin_cells
    assert sampled(open_dataset(people.folder), 2, seed=1).digests != first.digests
    people.labels[::-1].to_csv(people.folder / "labels.csv", index=False)
    assert sampled(open_dataset(people.folder), 2).digests == first.digests
    save(people.folder / "val/0.png", gray(side=48))
    save(people.folder / next(iter(first.digests)), gray(side=40))
    assert len(sampled(open_dataset(people.folder), 2).digests) == 12
    assert "Female, A" in sampled(open_dataset(people.folder), 4).thin_cells


def test_utkface_names(tmp_path):
    for name in (
        "26_1_1_20170116.jpg",
        "1_0_3_20161219203650636.jpg.chip.jpg",
        "71_1_2_20170109.jpg",
    ):
        save(tmp_path / name.replace("_2017", "_201700000"), photo(side=32))
    table = open_dataset(tmp_path).table
    assert table[["Age", "Gender", "Race"]].to_numpy().tolist() == [
        ["0-2", "Male", "Indian"],
        ["20-29", "Female", "Black"],
        ["more than 70", "Female", "Asian"],
    ]


def test_fairface_folders_never_mix_the_splits(tmp_path):
    save(tmp_path / "val" / "1.jpg", photo(side=32))
    for split, race in (("train", "White"), ("val", "Black")):
        text = f"file,age,gender,race,service_test\n{split}/1.jpg,3-9,Male,{race},True\n"
        (tmp_path / f"fairface_label_{split}.csv").write_text(text)
    table = open_dataset(tmp_path).table
    assert dict(zip(table["Race"], table["Status"], strict=True)) == {
        "White": "missing",
        "Black": "not drawn",
    }


def test_fairface_from_a_local_copy_of_the_hub(tmp_path, monkeypatch):
    def stored(side):
        Image.fromarray(photo(side=side)).save(buffer := io.BytesIO(), "JPEG")
        return {"bytes": buffer.getvalue(), "path": None}

    for crop, split, sides in (
        ("1.25", "train", (40, 41, 42)),
        ("1.25", "validation", (43,)),
        ("0.25", "train", (20,)),
    ):
        (tmp_path / "hub" / crop).mkdir(parents=True, exist_ok=True)
        shard = pd.DataFrame(
            {"image": map(stored, sides), "age": 8, "gender": 1, "race": 5, "service_test": True}
        )
        shard.to_parquet(
            tmp_path / "hub" / crop / f"{split}-00000-of-00001-ab.parquet", row_group_size=2
        )
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: tmp_path / "hub")
    monkeypatch.chdir(tmp_path)
    table = export_gray("fairface", "gray")
    assert table.iloc[3].tolist() == [
        "val/1.jpg",
        "more than 70",
        "Female",
        "Latino_Hispanic",
        "sampled",
    ]
    assert np.asarray(Image.open("gray/train/3.png")).shape == (42, 42)


def test_results_match_by_relative_path_whatever_the_extension(tmp_path):
    for name in (
        "a/1.webp",
        "b/1.PNG",
        "c/1-color.jpg",
        "d/1.jpg.png",
        "d/1.tif.png",
        "e/1.png",
        "e/1.tif",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    folder = Folder(tmp_path)
    assert [folder.counterpart(f"{name}/1.jpg").name for name in "abcd"] == [
        "1.webp",
        "1.PNG",
        "1-color.jpg",
        "1.jpg.png",
    ]
    assert folder.counterpart("f/1.jpg") is None
    with pytest.raises(InputError, match="both"):
        folder.counterpart("e/1.jpg")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a table"),
        (b"file,race\n", "no rows"),
        (b"file,race\nval/0.png,A,B\n", "line 2"),
        (b"file,race,Race\nval/0.png,A,B\n", "two columns"),
        (b"file,race\nnobody.jpg,A\n", "names a picture"),
    ],
)
def test_bad_tables_name_the_cause(make_people, content, cause):
    people = make_people(3)
    (people.folder / "labels.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        open_dataset(people.folder)


def test_groups_can_be_chosen(make_people):
    people = make_people(6)
    assert open_dataset(people.folder, groups=["RACE"]).factors == ["Race"]
    with pytest.raises(UsageError, match="no column"):
        open_dataset(people.folder, groups=["height"])

"""Damaged files: projects, tables, manifests, runs, detectors' settings and trials' answers."""

import io
import json
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fuzzing import attempt, damaged, fuzz, json_values, typed
from hypothesis import strategies as st

from retint.audit.data.labels import FILE_COLUMNS, groups_of
from retint.audit.data.score_tables import read_scores
from retint.audit.data.tables import read_table
from retint.audit.outputs import MANIFEST, OutputFolder
from retint.methods.stored import RUN_FILE, read_run
from retint.methods.words.detectors import open_detector
from retint.project.archive import read_project, unpack
from retint.project.model import Edit, from_json, read_item, to_json
from retint.studio.trial.answers import FILE, Answers

EMPTY_FILE = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
ITEM = {"name": "a.png", "file": EMPTY_FILE}


def project(compression):
    document = {"format": "retint-project", "version": 1, "items": [ITEM]}
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("project.json"), json.dumps(document), compression)
        archive.writestr(zipfile.ZipInfo(f"files/{EMPTY_FILE}"), b"", compression)
    return content.getvalue()


@fuzz(300, content=damaged(project(zipfile.ZIP_DEFLATED)) | damaged(project(zipfile.ZIP_LZMA)))
def test_a_damaged_project_is_refused_or_unharmed(tmp_path, content):
    (path := tmp_path / "a.retint").write_bytes(content)
    if items := attempt(read_project, path):
        attempt(unpack, path, items, tmp_path)
        assert items == (read_item(ITEM, "item"),)


@fuzz(
    150,
    field=st.sampled_from(list(vars(Edit()))),
    value=json_values("x", "y", "color", "path", "width", "gap", "red"),
)
def test_any_edit_is_refused_or_survives_saving(field, value):
    if item := attempt(read_item, ITEM | {"edit": {field: value}}, "item"):
        assert from_json(json.loads(json.dumps(to_json([item])))) == (item,)


LABELS = b"file,age,race\n1.jpg,3-9,A\n2.jpg,Oct-19,B\n3.jpg,20-29,\n"
SCORES = b"File,Race,Model,PSNR,x\n1,A,m,20.5,1\n2,B,m,21,2\n1,A,n,19,3\n"
LONG = b"Number,Model,Metric,Score,Lower Better\n1,m,x,1,True\n1,m,y,2,no\n2,m,x,3,True\n"
cells = typed("File", "Model", "Metric", "Score", "Age", "Monk", "All", "PSNR", "3-9", '"', most=1)


@fuzz(content=damaged(LABELS))
def test_damaged_labels_are_read_or_refused(tmp_path, content):
    (path := tmp_path / "labels.csv").write_bytes(content)
    if (table := attempt(read_table, path, FILE_COLUMNS)) is not None:
        groups = attempt(groups_of, table, path, (), [])
        assert groups is None or len(groups) == len(table)


@fuzz(
    sample=st.sampled_from([SCORES, LONG]),
    edits=st.dictionaries(st.integers(0, 19), cells, max_size=3),
)
def test_scores_with_odd_cells_are_read_or_refused(tmp_path, sample, edits):
    flat = [
        edits.get(n, cell) for n, cell in enumerate(sample.decode().replace("\n", ",").split(","))
    ]
    rows = (",".join(flat[start : start + 5]) for start in range(0, 20, 5))
    (path := tmp_path / "scores.csv").write_text("\n".join(rows), "utf-8", "replace")
    if scores := attempt(read_scores, [path]):
        assert (scores.table[scores.metric_names].dtypes == "float64").all()
        assert not scores.table.duplicated(["File", "Model"]).any()


FACTS = {"format": 1, "labels": ["Race"], "metrics": [{"name": "x"}]}


@fuzz(60, key=st.sampled_from([*FACTS, "years", "other"]), value=json_values("name", "x", "Race"))
def test_an_audits_table_with_wrong_facts_is_refused(tmp_path, key, value):
    table = pa.Table.from_pandas(pd.read_csv(io.BytesIO(SCORES)))
    table = table.replace_schema_metadata({"retint": json.dumps(FACTS | {key: value})})
    pq.write_table(table, path := tmp_path / "a.parquet")
    if scores := attempt(read_scores, [path]):
        assert {*scores.labels, *scores.metric_names} <= {*scores.table}


ANSWER = {"judge": "a", "picture": "b", "method": "c", "time": "d", "milliseconds": 1}
ANSWER |= dict.fromkeys(("practice", "fake_first", "fooled"), True)
DETECTOR = {"architectures": ["AObjectDetection"], "model_type": "a", "id2label": {"1": "car"}}


@pytest.mark.parametrize(
    ("name", "sound", "read"),
    [
        (MANIFEST, {"format": 1, "files": ["a"]}, lambda folder: OutputFolder(folder).claim("b")),
        (RUN_FILE, {"format": 1}, read_run),
        ("config.json", DETECTOR, lambda folder: open_detector.__wrapped__(str(folder))),
        (FILE, ANSWER, Answers),
    ],
)
@fuzz(50, data=st.data())
def test_any_json_file_is_read_or_refused(tmp_path, name, sound, read, data):
    (tmp_path / name).write_text(json.dumps(sound))
    read(tmp_path)
    values = json_values(*sound, "1")
    edited = st.dictionaries(st.sampled_from(list(sound)), values, max_size=1).map(sound.__or__)
    texts = (values | edited).map(json.dumps).map(str.encode) | st.just(b"[" * 10**5)
    (tmp_path / name).write_bytes(data.draw(texts | damaged(json.dumps(sound).encode())))
    attempt(read, tmp_path)

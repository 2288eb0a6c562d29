import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from retint.audit import analyze
from retint.audit.data.score_tables import read_scores
from retint.errors import InputError

HEADER = "Dataset,Number,Race,Model,Score,Metric,Lower Better\n"


def test_long_files_give_the_wide_table(simulate, tmp_path):
    wide = simulate(20).round(6)
    for metric, options in (("x", {}), ("y", {"sep": ";", "decimal": ","})):
        long = wide.assign(Dataset="val", Number=wide["File"], Score=wide[metric], Metric=metric)
        long = long.drop(columns=["File", "x", "y"]).assign(**{"Lower Better": metric == "y"})
        long.to_csv(tmp_path / f"{metric}.csv", index=False, **options)
    scores = read_scores([tmp_path])
    assert [(metric.name, metric.better) for metric in scores.metrics] == [
        ("x", "higher"),
        ("y", "lower"),
    ]
    pd.testing.assert_frame_equal(scores.table[wide.columns[1:]], wide.iloc[:, 1:])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Number,Score\n1,2\n", "needs one Model"),
        (HEADER + "val,1,A,m,high,x,True\n", "line 2: 'high'"),
        (HEADER + 'val,1,A,m,"1,234",x,True\n', "decimal point"),
        (HEADER + "val,1,A,m,1,x,True\nval,1,A,m,2,x,True\n", "two different values of x"),
        (HEADER + "val,1,A,m,1,x,True\nval,1,B,n,2,x,True\n", "two different values of Race"),
        (HEADER + "val,1,A,m,1,x,True\nval,2,A,m,2,x,False\n", "both true and false"),
        (HEADER + "val,,A,m,1,x,True\n", "line 2"),
    ],
)
def test_bad_scores_name_the_cause(tmp_path, text, cause):
    (tmp_path / "scores.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_scores([tmp_path / "scores.csv"])


def write_format(path, table, version):
    metrics = [{"name": "x", "better": "lower", "sees_color": True, "sees_original": True}]
    facts = {"labels": ["Race"], "metrics": metrics, "baselines": ["m0"], "years": {}, "about": {}}
    metadata = {"retint": json.dumps(facts | {"format": version})}
    pq.write_table(pa.Table.from_pandas(table).replace_schema_metadata(metadata), path)
    return path


def test_format_one_opens_and_a_later_one_is_refused(simulate, tmp_path):
    table = simulate(20)
    assert analyze(write_format(tmp_path / "1.parquet", table, 1)).source.methods == ["m1", "m2"]
    with pytest.raises(InputError, match="later release"):
        analyze(write_format(tmp_path / "2.parquet", table, 2))

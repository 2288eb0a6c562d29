import numpy as np
import pandas as pd
import pytest

from retint.audit import analyze
from retint.audit.data.score_tables import read_scores
from retint.audit.metrics.catalog import Metric
from retint.audit.stats import formula
from retint.audit.stats.design import Design
from retint.audit.stats.gaps import find_gaps
from retint.audit.stats.intervals import holm
from retint.audit.stats.mixed import fit
from retint.audit.stats.models import fit_models
from retint.errors import UsageError

RACE_BY_MODEL = [("Race",), ("Model",), ("Race", "Model")]


@pytest.fixture(scope="module")
def study(shared):
    return analyze(shared / "study", formula="Race*Model")


@pytest.mark.parametrize(("name", "view"), [("lme4", "coefficients"), ("anova", "tests")])
def test_the_study_matches_lme4(shared, study, name, view):
    reference = pd.read_csv(shared / "study" / f"{name}_reference.csv", index_col=[0, 1])
    ours = (
        getattr(study, view).set_index(["metric", "term"]).loc[reference.index, reference.columns]
    )
    np.testing.assert_allclose(ours, reference, rtol=1e-4, atol=1e-300)


def test_the_studys_summary_is_reproduced(shared, study):
    published = pd.read_csv(
        shared / "study" / "psnr_summary_statistics.csv", index_col=[0, 1, 2, 3]
    )
    ours = study.summary.query("Metric == 'PSNR'").set_index(published.index.names)
    assert len(ours) == len(published) == 1440
    np.testing.assert_allclose(
        ours.loc[published.index, published.columns].astype(float), published.astype(float)
    )


def test_the_catalog_knows_the_studys_metrics(shared, study):
    stated = pd.read_csv(shared / "study" / "directions.csv", index_col=0).iloc[:, 1:]
    ours = {
        m.name: [m.better == "lower", m.sees_original, not m.sees_color]
        for m in study.source.metrics
    }
    assert ours == dict(zip(stated.index, stated.to_numpy().tolist(), strict=True))


def test_missing_rows_match_statsmodels(simulate):
    from statsmodels.regression.mixed_linear_model import MixedLM

    table = simulate(60).sample(frac=0.8, random_state=0)
    theirs = MixedLM.from_formula("x ~ Race * Model", table, groups="File").fit(gtol=1e-8)
    ours = fit_models(table, ["x"], RACE_BY_MODEL, []).coefficients
    expected = [*theirs.fe_params, theirs.cov_re.iloc[0, 0], theirs.scale]
    assert ours["estimate"].tolist() == pytest.approx(expected, rel=1e-3)
    assert ours["std_error"][:-2].tolist() == pytest.approx(theirs.bse_fe.tolist(), rel=0.01)


@pytest.mark.parametrize("kept", [1.0, 0.85])
def test_no_effect_gives_five_percent_false_alarms_even_without_sphericity(simulate, kept):
    rng, table = np.random.default_rng(0), simulate(90, 5)
    noise = rng.normal(size=(90, 5, 600)) * np.array([6, 1, 1, 1, 1])[:, None]
    null = pd.DataFrame((noise + rng.normal(0, 3, (90, 1, 600))).reshape(450, -1)).add_prefix("s")
    table = table.join(null).sample(frac=kept, random_state=0)
    design_tests = _tests_of(table, list(null))
    alarms = (design_tests[["p", "p_gg"]] < 0.05).groupby(design_tests["term"]).mean()
    assert alarms.loc["Race:Model", "p"] > 0.08
    assert alarms.loc[["Race", "Race:Model"], "p_gg"].between(0.025, 0.075).all()


def _tests_of(table, metrics):
    design = Design(table, RACE_BY_MODEL)
    fits = (fit(design, table[metric].to_numpy()) for metric in metrics)
    return pd.DataFrame([f.test(term) for f in fits for term in RACE_BY_MODEL[::2]])


def test_gaps_keep_their_level_on_skewed_scores_in_small_groups(simulate):
    table = simulate(60, 1)[["File", "Race", "Model"]]
    null = pd.DataFrame(np.random.default_rng(0).exponential(size=(60, 300))).add_prefix("s")
    scores = read_scores([table.assign(s0=null["s0"])])
    scores.table = scores.table.join(null.drop(columns="s0"))
    scores.metrics = [Metric(name) for name in null]
    assert 0.005 < (find_gaps(scores)["p"] < 0.05).mean() < 0.06


def test_intervals_over_all_methods_count_pictures_and_not_rows(simulate):
    one = simulate(50, 1)
    repeated = pd.concat([one.assign(Model=name) for name in "abcd"])
    first, second = (analyze(table).summary.iloc[0] for table in (one, repeated))
    assert second["Count"] == 200
    assert second["Low"] == pytest.approx(first["Low"])


def test_holm():
    np.testing.assert_allclose(holm([0.04, np.nan, 0.01, 0.03]), [0.06, np.nan, 0.03, 0.06])


def test_formulas():
    factors = ["Age", "Race", "Skin type", "Model"]
    assert formula.parse("score ~ race * model + (1|subject)", factors) == RACE_BY_MODEL
    assert ("Skin type", "Model") in formula.parse("(Age + `skin type`) * Model", factors)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Race*Height", "the factors are"),
        ("Race:Model", "without"),
        ("Race *", "not a formula"),
        ("Race - 1", "intercept"),
        ("Race*Gender", "cannot estimate Race:Gender"),
        ("{print(1)}", "the factors are"),
    ],
)
def test_wrong_formulas(simulate, text, cause):
    with pytest.raises(UsageError, match=cause):
        analyze(simulate(40).query("not (Race == 'C' and Gender == 'F')"), formula=text)


def test_the_default_formula_goes_as_far_as_the_sample(simulate):
    table = simulate()
    assert analyze(table).formula.endswith("Race:Gender:Model")
    thinned = analyze(table.query("not (Race == 'C' and Gender == 'F')"))
    assert thinned.formula == "Race + Gender + Model + Race:Model + Gender:Model"
    assert analyze(table, baselines=["m0", "m1"]).formula == "Race + Gender + Race:Gender"


def test_a_constant_metric_and_a_confounded_label_are_named(simulate):
    table = simulate(40)
    result = analyze(table.assign(z=1.0, Site=table["Gender"] + "x"))
    assert "z" not in set(result.tests["metric"])
    assert any("cannot separate Site" in note for note in result.notes)
    assert any(note.endswith("model: z.") for note in result.notes)

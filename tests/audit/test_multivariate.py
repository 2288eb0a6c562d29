import warnings

import numpy as np
import pytest
from scipy import optimize, stats

from retint.audit import analyze
from retint.audit.stats.covariance_posterior import CovariancePosterior
from retint.audit.stats.multivariate import Layout
from retint.audit.stats.wishart import Likelihood

TERMS = [("Race",), ("Model",), ("Race", "Model")]


def covariances(result):
    return result.covariances["covariance"].to_numpy().reshape(-1, 2, 2)


@pytest.mark.parametrize("kept", [1.0, 0.8])
def test_reml_recovers_both_covariances(simulate, kept):
    result = analyze(simulate(2000).sample(frac=kept, random_state=0), formula="Race*Model")
    within, between = covariances(result)
    np.testing.assert_allclose(within, [[1, -0.5], [-0.5, 1]], atol=0.07)
    np.testing.assert_allclose(between, [[4, 1], [1, 1]], rtol=0.12)
    single = result.coefficients.query("metric == 'x'")["estimate"].iloc[-2:]
    assert [between[0, 0], within[0, 0]] == pytest.approx(single.tolist(), rel=0.02)


def test_the_covariance_between_pictures_is_never_negative(simulate):
    for seed in range(3):
        result = analyze(simulate(30, seed=seed, between=np.zeros((2, 2))))
        assert np.linalg.eigvalsh(covariances(result)[1]).min() > -1e-12


def test_pillai_matches_statsmodels(simulate):
    from statsmodels.multivariate.manova import MANOVA

    table = simulate(80)
    means = table.groupby(["File", "Race"], as_index=False)[["x", "y"]].mean()
    theirs = (
        MANOVA.from_formula("x + y ~ Race", means).mv_test()["Race"]["stat"].loc["Pillai's trace"]
    )
    ours = analyze(table, formula="Race*Model").multivariate_tests.iloc[0]
    assert ours[["pillai", "df_num", "df_den", "F", "p"]].tolist() == pytest.approx(theirs.tolist())


def test_the_posterior_density_is_the_stated_model(simulate):
    """Against the joint normal of all scores, the priors, and a numerical Jacobian."""
    table = simulate(16, 2, seed=3)
    layout = Layout.of(table, ["x", "y"], TERMS)
    likelihood = Likelihood(layout.strata)
    x, pictures = layout.design.cells[layout.design.cell], layout.design.picture
    y = ((table[["x", "y"]] - layout.center) / layout.scale).to_numpy().ravel()

    def natural(parameters):
        both = likelihood.covariances(likelihood.factors(parameters[None]))[0]
        spread = np.sqrt(both[:, [0, 1], [0, 1]])
        return both, np.column_stack([spread, both[:, 0, 1] / spread.prod(axis=1)])

    def direct(parameters):
        (within, between), values = natural(parameters)
        joint = np.kron(x @ x.T, np.eye(2)) + np.kron(np.eye(len(x)), within)
        joint += np.kron(pictures[:, None] == pictures, between)
        jacobian = optimize.approx_fprime(parameters, lambda p: natural(p)[1].ravel())
        prior = np.log(1 - values[:, 2] ** 2).sum() - values[:, :2].sum()
        return (
            stats.multivariate_normal(cov=joint).logpdf(y) + prior + np.linalg.slogdet(jacobian)[1]
        )

    points = likelihood.start() + np.random.default_rng(0).normal(0, 0.3, (4, 6))
    differences = CovariancePosterior(likelihood).log_density(points) - list(map(direct, points))
    assert np.ptp(differences) < 1e-4


def test_a_faint_variance_is_sampled_as_quadrature_gives_it(simulate):
    table = simulate(40, 2, between=np.zeros((2, 2)))[["File", "Race", "Model", "x"]]
    posterior = analyze(table, formula="Race*Model", bayes=True).posterior
    layout = Layout.of(table, ["x"], TERMS)
    likelihood = Likelihood(layout.strata)
    grid = np.mgrid[-1:1:60j, -9:1:200j].reshape(2, -1).T
    density = CovariancePosterior(likelihood).log_density(grid)
    spreads = np.sqrt(likelihood.covariances(likelihood.factors(grid))[..., 0, 0]) * layout.scale
    exact = np.average(spreads, axis=0, weights=np.exp(density - density.max()))
    assert posterior.r_hat < 1.01
    assert np.sqrt(posterior.covariance_draws).mean(axis=(0, 1)).ravel() == pytest.approx(
        exact, rel=0.06
    )


def test_the_posterior_converges_agrees_with_reml_and_opens_in_arviz(
    simulate, tmp_path, no_pictures
):
    with warnings.catch_warnings(action="ignore"):
        import arviz

    table = simulate(300)
    table.loc[(table["Race"] == "C") & (table["Model"] == "m2"), "x"] += 2
    heard = []
    result = analyze(
        table, tmp_path, formula="Race*Model", bayes=True, progress=lambda *said: heard.append(said)
    )
    assert ("Drawing until the chains agree", 0, 8000) in heard
    posterior = result.posterior
    assert posterior.r_hat < 1.01
    both = posterior.effects.merge(result.effects, on=["metric", "term", "level"])
    assert len(both) == 2 * (1 + 3 + 3 + 9)
    assert ((both["mean"] - both["estimate"]).abs() < 0.1 * both["std_error"]).all()
    np.testing.assert_allclose(both["sd"], both["std_error"], rtol=0.06)
    np.testing.assert_allclose(covariances(posterior), covariances(result), rtol=0.05)

    trace = arviz.from_netcdf(tmp_path / "trace.nc")
    assert float(arviz.rhat(trace).dataset.to_dataarray().max()) < 1.01
    assert not trace.sample_stats["diverging"].any()
    planted = trace.posterior["effect"].sel(term="Race:Model[C:m2]", metric="x").to_numpy()
    ours = both.query("metric == 'x' and level == 'C:m2'")[["hdi_low", "hdi_high"]].iloc[0]
    assert ours.tolist() == pytest.approx(arviz.hdi(planted.ravel(), 0.95))
    assert ours["hdi_low"] < 2 * 4 / 9 < ours["hdi_high"]

    analyze(table, tmp_path)
    assert not (tmp_path / "trace.nc").exists()

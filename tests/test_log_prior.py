"""The group `log_prior`, by which ArviZ shows what the priors decide."""

from dataclasses import replace

import arviz as az
import numpy as np
import pandas as pd
import pytest
from support import chamber, stan_output

import idealpy as ip


def described_chamber():
    votes = chamber(12, 20, abstain=0.1)[0]
    votes = votes.with_items(pd.DataFrame({"term": np.arange(20) // 5}, votes.items.index))
    return votes.with_periods("term")


MODELS = [
    ip.Binary(covariates="party", item_covariates="term"),
    ip.Binary(dynamics=ip.RandomWalk()),
    ip.Ordinal(cutpoints="shared"),
    ip.Hurdle(),
    ip.Hurdle(propensity=False),
    ip.Indifference(),
    ip.Alienation(dims=2),
    ip.CompetingPrincipals(),
    ip.Compositional("growth", priors={"correlation": ip.LKJ(2)}),
]


def squared(prior):
    """The prior whose density is this one's squared."""
    match prior:
        case ip.Normal(mean, sd):
            return ip.Normal(mean, sd / np.sqrt(2))
        case ip.Gamma(shape, rate):
            return ip.Gamma(2 * shape - 1, 2 * rate)
        case ip.HalfT(df, scale):
            return ip.HalfT(2 * df + 1, scale * np.sqrt(df / (2 * df + 1)))
        case ip.LKJ(shape):
            return ip.LKJ(2 * shape - 1)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_squaring_a_prior_adds_its_log_density_to_stans(model, tmp_path):
    data = ip.example_elections() if model.name == "compositional" else described_chamber()
    problem, rng = model.bind(data), np.random.default_rng(0)
    inputs = problem.stan_inputs()
    starts = [inputs.jittered(rng) for _ in range(2)]
    points = [stan_output(problem, inputs.data, start, tmp_path) for start in starts]
    first, second = (problem.log_priors(draws) for draws, _ in points)
    assert len(first) >= 4
    for name in first:
        priors = (model.priors or {}) | {name: squared(model.all_priors()[name])}
        other = replace(model, priors=priors).bind(data).stan_inputs().data
        changed = inputs.data | {key: value for key, value in other.items() if "_prior" in key}
        added = [
            stan_output(problem, changed, start, tmp_path)[1] - density
            for start, (_, density) in zip(starts, points, strict=True)
        ]
        assert added[1] - added[0] == pytest.approx((second[name] - first[name]).item(), abs=1e-7), name


def test_arviz_finds_the_prior_that_the_data_contradict(votes):
    sure = ip.Alienation(priors={"alienation_intercept": ip.Normal(-1, 0.2)})
    fits = [ip.fit(votes, model, seed=1, progress=False) for model in (ip.Alienation(), sure)]
    options = {"var_names": "alienation", "group_var_names": "alienation_intercept"}
    weak, strong = (az.psense(fit, **options)["alienation"].sel(alienation_term="intercept") for fit in fits)
    assert weak < 0.05 < strong

import itertools

import numpy as np
import pytest
from matplotlib.text import Annotation, Text
from support import MILD, quick_fit

import idealpy as ip
from idealpy.models.catalogue import VOTE_MODELS

PLOTS = {
    "ideal_points": lambda fit, truth: ip.plot.ideal_points(fit),
    "ranks": lambda fit, truth: ip.plot.ranks(fit),
    "item_votes": lambda fit, truth: ip.plot.item_votes(fit, fit.posterior["item"][0].item()),
    "response_curves": lambda fit, truth: ip.plot.response_curves(fit, fit.posterior["item"][0].item()),
    "histogram": lambda fit, truth: ip.plot.histogram(fit),
    "vote_matrix": lambda fit, truth: ip.plot.vote_matrix(fit),
    "two_fits": lambda fit, truth: ip.plot.two_fits({"all": fit, "half": fit.sel(chain=[0])}),
    "predictive_check": lambda fit, truth: ip.plot.predictive_check(fit, "unity"),
    "truth": ip.plot.truth,
}


def collisions(ax):
    ax.figure.canvas.draw()
    low, high = sorted(ax.get_ylim())
    labels = [label for label in ax.get_yticklabels() if low <= label.get_position()[1] <= high]
    labels += [text for text in ax.texts if isinstance(text, Annotation)]
    boxes = [Text.get_window_extent(label).padded(-0.5) for label in labels]
    return sum(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


@pytest.mark.parametrize("persons", [100, 450])
def test_no_labels_collide(persons):
    made = ip.simulate(ip.Hurdle(priors=MILD), persons=persons, items=20, nonresponse=0.1, seed=1)
    fit = quick_fit(made.data, "hurdle", method="advi")
    assert {name: collisions(draw(fit, made.truth)) for name, draw in PLOTS.items()} == dict.fromkeys(PLOTS, 0)


@pytest.mark.parametrize("name", VOTE_MODELS)
@pytest.mark.parametrize(
    "side", [{}, {"dims": 2, "dynamics": ip.RandomWalk(), "covariates": "age"}], ids=["plain", "rich"]
)
def test_every_table_and_plot_takes_every_model_after_loading(name, side, tmp_path):
    model = VOTE_MODELS[name](priors=MILD, **side)
    made = ip.simulate(
        model, persons=16, items=30, periods=3, nonresponse=0.2 if model.nonresponse_states() else None, seed=3
    )
    ip.save(quick_fit(made.data, model, draws=40), tmp_path / "fit.nc")
    fit = ip.load(tmp_path / "fit.nc")
    for table in (
        ip.rank_probabilities,
        ip.pivots,
        ip.pivot_position,
        ip.party_medians,
        ip.ideal_point_draws,
        ip.most_discriminating,
        ip.classification,
        ip.predictive_checks,
    ):
        assert np.isfinite(table(fit).select_dtypes(float)).all(axis=None)
    assert np.isfinite(ip.loo(fit).elpd)
    for draw in PLOTS.values():
        assert draw(fit, made.truth).has_data()


def test_the_plot_shows_the_tables_numbers_and_names_stay_text(votes):
    fit = quick_fit(votes.rename(persons={"P00": r"$\frac{$ & _x"}, parties={"Left": "_$left$"}), "binary")
    ax, table = ip.plot.ideal_points(fit), ip.ideal_points(fit).sort_values("estimate")
    ax.figure.canvas.draw()
    np.testing.assert_allclose(np.sort(np.concatenate([line.get_xdata() for line in ax.lines])), table["estimate"])
    assert [label.get_text().replace(r"\$", "$") for label in ax.get_yticklabels()] == list(table["person"])
    assert r"_\$left\$" in [text.get_text() for text in ax.get_legend().get_texts()]

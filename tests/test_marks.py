"""Whatever is made from an unconverged or approximate fit says so, after loading too."""

import inspect
import json

import pytest
from support import quick_fit

import idealpy as ip
from idealpy.engine import nuts

ARGUMENTS = {"item": "V3", "low": "Left", "high": "Right"}
NOT_RESULTS = {"diagnose", "identify", "data_of", "model_of", "dropped", "save", "log_likelihood"}
NOT_RESULTS |= {"posterior_predictive", "probability_left_of", "truth", "recovery"}


def saved_and_loaded(fit, folder):
    ip.save(fit, folder / "fit.nc")
    return ip.load(folder / "fit.nc")


def results(fit):
    """The words shown by every public function that takes a fit first, and suits this one."""
    for module in (ip, ip.plot):
        for name in sorted(set(module.__all__) - NOT_RESULTS):
            function = getattr(module, name)
            parameters = inspect.signature(function).parameters if inspect.isfunction(function) else {}
            first = {"fit": fit, "fits": {"one": fit, "other": fit}}.get(next(iter(parameters), None))
            if first is None:
                continue
            required = [key for key in ARGUMENTS if key in parameters and parameters[key].default is not None]
            try:
                made = function(first, **{key: ARGUMENTS[key] for key in required})
            except ip.ModelError:
                continue
            yield name, repr(made) if module is ip else " ".join(text.get_text() for text in made.texts)


@pytest.mark.parametrize(("method", "mark"), [("nuts", "NOT converged"), ("advi", "From an approximation")])
def test_every_table_and_plot_carries_the_mark(votes, method, mark, tmp_path):
    fit = saved_and_loaded(quick_fit(votes, "hurdle", method=method, draws=30), tmp_path)
    shown = list(results(fit))
    assert len(shown) >= (24 if method == "nuts" else 22)  # an approximation has no loo or compare
    assert [name for name, words in shown if mark not in words] == []
    table = ip.ideal_points(fit)[["person", "estimate"]].round(2).head()
    assert mark in ip.to_latex(table)
    assert mark in ip.to_markdown(table)
    with pytest.warns(ip.ConvergenceWarning, match=mark):
        ip.probability_left_of(fit, "P01", "P02")


def test_so_do_those_of_elections(tmp_path):
    fit = quick_fit(ip.example_elections(), ip.Compositional("illiteracy"), draws=30)
    shown = list(results(saved_and_loaded(fit, tmp_path)))
    assert len(shown) >= 14
    assert [name for name, words in shown if "NOT converged" not in words] == []


def test_a_converged_fit_has_no_mark_until_too_little_of_it_is_kept(binary_fit):
    assert [name for name, words in results(binary_fit) if "From a" in words] == []
    for count in (2, 40):
        assert "NOT converged" in repr(ip.ideal_points(binary_fit.isel(draw=slice(count))))
    short = binary_fit.isel(draw=slice(40))
    assert ip.compare({"whole": binary_fit, "short": short}).attrs["notes"][0].startswith("short: From a fit")


def test_draws_before_a_retuning_are_warm_up_and_the_verdict_says_so(votes, monkeypatch, tmp_path):
    """The first round is sound, and the second has steps far too long."""

    def lengthen(sampler):
        sampler.step_size *= 3.5
        monkeypatch.setattr(nuts.Nuts, "loosen", lambda sampler: None)

    monkeypatch.setattr(nuts.Nuts, "loosen", lengthen)
    monkeypatch.setattr("idealpy.inference.sampling.FIRST_DRAWS", 200)
    monkeypatch.setattr("idealpy.inference.sampling.MAX_DRAWS", 400)
    fit = saved_and_loaded(quick_fit(votes, "binary", draws=None), tmp_path)
    (set_aside, diverged), *_ = json.loads(fit.attrs["retunings"])
    assert set_aside > 200
    assert diverged > 0
    assert len(set(fit.sample_stats["step_size"].to_numpy().ravel())) == 1
    assert "count as warm-up" in str(ip.diagnose(fit))

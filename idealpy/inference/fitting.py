"""`fit`: from data and a model to identified draws."""

import warnings
from collections import Counter
from typing import Any

import numpy as np
import xarray as xr
from threadpoolctl import threadpool_limits

from idealpy.engine.limits import available_cores
from idealpy.engine.progress import Progress
from idealpy.engine.runs import open_runner
from idealpy.errors import ConvergenceWarning, IdentificationError, ModelError, check_count, check_option
from idealpy.inference import identification, memory
from idealpy.inference.approximating import DRAWS, approximate
from idealpy.inference.record import assemble, by_draw
from idealpy.inference.rules import Rules, checked_rules
from idealpy.inference.sampling import FIRST_DRAWS, Result, sample
from idealpy.models.base import Model, Problem
from idealpy.models.catalogue import as_model
from idealpy.models.design import Design

CHAINS = 4


def fit(
    data: Any,
    model: Model | str,
    *,
    method: str = "nuts",
    identify: Rules = None,
    chains: int = CHAINS,
    draws: int | None = None,
    warmup: int | None = None,
    seed: int | None = None,
    cores: int | None = None,
    full_rank: bool = False,
    progress: bool = True,
) -> xr.DataTree:
    """Fit a model, and return ArviZ data that also holds the votes and the model.

    `method` is "nuts", or an approximation: "advi" (mean-field, or `full_rank=True`), "pathfinder" or "laplace",
    for which `chains` counts independent runs (for Laplace, searches for the mode). Each is checked against
    a short run of NUTS. `draws` and `warmup` count iterations of each chain.
    With `draws=None`, sampling goes on until the fit has converged or 20,000 draws in all are
    spent. A fit that has not converged warns.
    The same `seed` gives the same draws on the same machine, whatever the number of `cores`.
    """
    check_option("method", method, ("nuts", "advi", "pathfinder", "laplace"))
    if full_rank and method != "advi":
        raise ModelError('full_rank=True goes with method="advi".')
    if warmup and method != "nuts":
        raise ModelError('warmup= goes with method="nuts".')
    for name, value, lowest in (
        ("chains", chains, 1 if method == "nuts" else 2),  # an approximation is judged by comparing its runs
        ("draws", draws, 4),
        ("warmup", warmup, 20),
        ("seed", seed, 0),
        ("cores", cores, 1),
    ):
        if value is not None:
            check_count(name, value, lowest)
    seed = int(np.random.default_rng().integers(2**31) if seed is None else seed)
    display = Progress(progress)
    # More threads would compete with the chains, and change the last digits from run to run.
    with threadpool_limits(1):
        problem = as_model(model).bind(data)
        if identify is not None and not isinstance(problem, Design):
            raise ModelError("identify= is for ideal points. A model of elections has no scale to settle.")
        rules = checked_rules(identify, problem) if isinstance(problem, Design) else []
        cores = cores or available_cores()
        least = first_draws(method, chains, draws)
        if (size := memory.require_room(problem, least, min(chains, cores))) > 2e9:
            display.say(f"This fit needs about {size / 1e9:.0f} GB of memory.")
        inputs = problem.stan_inputs()
        rng = np.random.default_rng(seed)
        with open_runner(problem.model.name, inputs.data, rng, cores, display) as runner:
            if method == "nuts":
                most = max(least, memory.most_draws(problem, chains))  # not by the cores, which must not change a draw
                found = sample(problem, inputs, runner, chains, draws, warmup, most)
            else:
                found = approximate(problem, inputs, runner, method, chains, draws, full_rank)
        verdict = found.verdict
        found.statistics["mode"] = np.zeros(found.statistics["lp"].shape, dtype=np.int8)
        for k, members in enumerate(verdict.modes):
            found.statistics["mode"][list(members)] = k
        attributes = found.attributes | {"method": method, "seed": str(seed), "converged": int(verdict.ok)}
        attributes["draws_judged"] = found.statistics["lp"].size
        result = assemble(problem, found.draws, found.statistics, chains, **attributes)
        if found.log_priors:
            result["log_prior"] = by_draw(found.log_priors, chains)
        if isinstance(problem, Design):
            phrases = identification.describe_automatic(problem, found.draws["ideal_point"])
            result.attrs["identification"] = identification.join_phrases(phrases)
    if not verdict.ok:
        warnings.warn(str(verdict), ConvergenceWarning, stacklevel=2)
    if rules:
        try:
            result = identification.identify(result, rules)
        except IdentificationError as error:
            error.fit = result
            error.add_note("The draws are kept in this error's .fit, for ip.identify with another rule.")
            raise
    if progress:
        display.say(_report(problem, result, found))
    return result


def first_draws(method: str = "nuts", chains: int = CHAINS, draws: int | None = None) -> int:
    """The draws, over all chains, that a fit takes at the least."""
    return chains * draws if draws else FIRST_DRAWS if method == "nuts" else DRAWS


def _report(problem: Problem, result: xr.DataTree, found: Result) -> str:
    lines = [f"Fitted the {problem.model.name} model (seed {result.attrs['seed']}).", *problem.notes]
    if problem.dropped:
        counts = Counter((kind, reason) for kind, _, reason in problem.dropped)
        shown = ", ".join(f"{n:,} {kind}{'s' * (n > 1)} ({reason})" for (kind, reason), n in counts.items())
        lines.append(f"Dropped {shown}; ip.dropped(fit) lists them.")
    if "identification" in result.attrs:
        lines.append(f"Scale: {result.attrs['identification']}.")
    return "\n".join([*lines, *problem.findings(found.draws), str(found.verdict).splitlines()[0]])

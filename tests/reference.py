"""The vote models written out plainly from their equations, cell by cell, with SciPy alone."""

import numpy as np
from scipy import stats
from scipy.special import log_expit, log_ndtr, logsumexp

import idealpy as ip
from idealpy.data.party_lines import FREE, NAY_LINE, WITHHOLD, YEA_LINE


def log_likelihood(design, p):
    """`p` is one draw."""
    cells = design.votes.cells
    return sum(
        cell_log_probability(design, p, state, cells.person[k], cells.item[k], design.side.cell_row[k], cells.line[k])
        for k, state in enumerate(design.votes.to_frame()["vote"])
    )


def cell_log_probability(design, p, state, i, j, row, line):
    model, x = design.model, p["ideal_point"][row]
    log_f = log_ndtr if model.link == "probit" else log_expit

    def between(low, high):
        low, high = (-high, -low) if low + high > 0 else (low, high)
        return logsumexp([log_f(high), log_f(low)], b=[1, -1])

    eta = p["discrimination"][j] @ x - p["difficulty"][j]
    choice = {"yea": log_f(eta), "nay": log_f(-eta)}
    if "cutpoint" in p:
        cuts = [-np.inf, *(p["cutpoint"][j] if p["cutpoint"].ndim == 2 else p["cutpoint"]), np.inf]
        choice = {level: between(cuts[k] - eta, cuts[k + 1] - eta) for k, level in enumerate(design.votes.levels)}
    if model.name in ("binary", "ordinal"):
        return choice.get(state, 0.0)
    silent = ["absent"] + ["abstain"] * (model.abstain == "absent") if model.name == "hurdle" else model.nonresponse
    if state not in (*choice, *silent):
        return 0.0
    habit = (p["absence_propensity"][i] if model.propensity else 0) + (
        p["item_propensity"][j] if "item_propensity" in p else 0
    )

    if model.name == "indifference":
        t = p["tolerance"][i]
        away = p["absence_intercept"] + habit if model.propensity else -np.inf
        if state in silent:
            return np.logaddexp(log_f(away), log_f(-away) + between(-t - eta, t - eta))
        return log_f(-away) + log_f((eta if state == "yea" else -eta) - t)
    if model.name == "competing_principals":
        against, agree, free, withhold = p["turnout"] - habit
        turnout = {
            YEA_LINE: {"yea": agree, "nay": against},
            NAY_LINE: {"yea": against, "nay": agree},
            FREE: {"yea": free, "nay": free},
            WITHHOLD: {"yea": withhold, "nay": withhold},
        }[line]
        if state in silent:
            return logsumexp([choice[side] + log_f(-turnout[side]) for side in choice])
        return choice[state] + log_f(turnout[state])
    if model.name == "hurdle":
        away = p["absence_discrimination"][j] @ x - p["absence_difficulty"][j] + habit
    else:
        curvature = np.zeros((len(x), len(x)))
        curvature[np.triu_indices(len(x))] = p["alienation"][1 + len(x) :]
        curvature = curvature + np.triu(curvature, 1).T
        away = habit - (p["alienation"][0] + p["alienation"][1 : 1 + len(x)] @ x - x @ curvature @ x)
    return log_f(away) if state in silent else log_f(-away) + choice[state]


def log_regression(design, values, name, terms, coefficient):
    """`coefficient` is on the user's scale, and its prior on the standardised one."""
    prior, total = design.priors[name], 0.0
    if coefficient is None:
        return stats.norm.logpdf(values, prior.mean, prior.sd).sum()
    standard = np.linalg.solve(terms.to_standard, coefficient)
    standard[0] -= prior.mean
    total += stats.norm.logpdf(standard, 0, 2.5).sum()
    return total + stats.norm.logpdf(values, terms.matrix @ coefficient, prior.sd).sum()


def log_prior_of_persons(design, p):
    side, dynamics = design.side, design.model.dynamics
    if not dynamics:
        return log_regression(design, p["ideal_point"], "ideal_point", side.regression.terms, p.get("coefficient"))
    times = np.unique(design.votes.items["period_time"])
    homes, total = [], 0.0
    for i, label in enumerate(design.votes.persons.index):
        x, when, state = (
            p["ideal_point"][side.row_person == i],
            times[side.row_period[side.row_person == i]],
            p["state"][side.state_person == i],
        )
        sd = dynamics.scale.get(label, p.get("step_sd")) if isinstance(dynamics.scale, dict) else p["step_sd"]
        homes.append(state[0])
        if isinstance(dynamics, ip.RandomWalk):
            np.testing.assert_allclose(state, x)
            total += stats.norm.logpdf(x[1:], x[:-1], sd * np.sqrt(np.diff(when))[:, None]).sum()
        elif isinstance(dynamics, ip.AR1):
            np.testing.assert_allclose(state[1:], x)
            rho, gaps = p["persistence"], np.diff(when, prepend=when[0] - np.diff(times).min())[:, None]
            mean = state[0] + rho**gaps * (state[:-1] - state[0])
            total += stats.norm.logpdf(x, mean, sd * np.sqrt((1 - rho ** (2 * gaps)) / (1 - rho**2))).sum()
        else:  # four cubic B-splines with no inner knot are the Bernstein polynomials
            basis = stats.binom.pmf(np.arange(4), 3, (when[:, None] - times[0]) / np.ptp(times))
            np.testing.assert_allclose(basis[:, basis.any(axis=0)] @ state, x)
            total += stats.norm.logpdf(state[1:], state[:-1], sd * np.sqrt(np.ptp(times) / 3)).sum()
    total += stats.norm.logpdf(p["step_sd"][0], 0, 0.3) if side.estimates_step else 0
    return total + log_regression(design, np.array(homes), "ideal_point", side.regression.terms, p.get("coefficient"))


def log_prior(design, p):
    priors, dims = design.model.all_priors(), design.model.dims

    def normal(values, name):
        return stats.norm.logpdf(values, priors[name].mean, priors[name].sd).sum()

    plain = "difficulty absence_difficulty propensity_sd item_propensity_sd absence_intercept log_gap_mean log_gap_sd"
    total = sum(normal(p[name], name) for name in plain.split() if name in p)
    total += log_prior_of_persons(design, p)
    for prefix in ("", "absence_"):
        if f"{prefix}discrimination" in p:
            terms = design.item_regression(prefix).terms
            total += log_regression(
                design,
                p[f"{prefix}discrimination"],
                f"{prefix}discrimination",
                terms,
                p.get(f"{prefix}item_coefficient"),
            )
    for effects, sd in (("absence_propensity", "propensity_sd"), ("item_propensity", "item_propensity_sd")):
        total += stats.norm.logpdf(p[effects], 0, p[sd]).sum() if effects in p else 0
    if "log_gap_sd" in p:
        total += stats.norm.logpdf(np.log(np.diff(p["cutpoint"])), p["log_gap_mean"], p["log_gap_sd"]).sum()
    elif "cutpoint" in p:
        total += normal(np.diff(p["cutpoint"]), "cutpoint_gap")
    if "turnout" in p:
        total += normal(p["turnout"][[0, 2, 3]], "turnout") + normal(p["turnout"][1] - p["turnout"][0], "agreement")
    if "alienation" in p:
        intercept, slope, curvature = np.split(p["alienation"], [1, 1 + dims])
        square = np.equal(*np.triu_indices(dims))
        total += normal(intercept, "alienation_intercept") + normal(slope, "alienation_slope")
        total += normal(curvature[square], "alienation_curvature")
        total += stats.norm.logpdf(curvature[~square], 0, priors["alienation_curvature"].sd / np.sqrt(2)).sum()
    return total

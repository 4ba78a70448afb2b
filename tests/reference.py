"""The vote models written out plainly from their equations, cell by cell, with SciPy alone."""

import numpy as np
from scipy import stats
from scipy.special import log_expit, log_ndtr, logsumexp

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


def log_prior(design, p):
    priors, dims = design.model.all_priors(), design.model.dims

    def normal(values, name):
        return stats.norm.logpdf(values, priors[name].mean, priors[name].sd).sum()

    total = sum(normal(p[name], name) for name in priors if name in p and name not in ("tolerance", "turnout"))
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

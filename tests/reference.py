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
    eta += p.get("line_pull", 0) * {YEA_LINE: 1, NAY_LINE: -1}.get(line, 0)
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
        away = p["absence_discrimination"][j] @ x - p["absence_difficulty"][j]
        if model.propensity:
            party, parties = design.votes.persons.get("party", [None] * design.n_persons), design.party_days.parties
            if list(party)[i] in parties:
                habit += p["party_propensity"][parties.index(list(party)[i]), j]
            hazard = np.exp(p["absence_intercept"] + habit)
            if "spell_propensity" in p:
                frame = design.votes.to_frame()
                own = frame["vote"][(design.votes.cells.person == i) & (design.votes.cells.item < j)]
                before = [vote for vote in own if vote in (*choice, *silent)]
                hazard += np.exp(p["spell_propensity"][j]) if before and before[-1] in silent else 0
            if state in silent:
                return np.logaddexp(stats.expon.logcdf(hazard), stats.expon.logsf(hazard) + log_f(away))
            return stats.expon.logsf(hazard) + log_f(-away) + choice[state]
    else:
        curvature = np.zeros((len(x), len(x)))
        curvature[np.triu_indices(len(x))] = p["alienation"][1 + len(x) :]
        curvature = curvature + np.triu(curvature, 1).T
        away = habit - (p["alienation"][0] + p["alienation"][1 : 1 + len(x)] @ x - x @ curvature @ x)
    return log_f(away) if state in silent else log_f(-away) + choice[state]


def log_regression(prior, values, terms, coefficient):
    """`coefficient` is on the user's scale, and its prior on the standardised one."""
    if coefficient is None:
        return stats.norm.logpdf(values, prior.mean, prior.sd).sum()
    return (
        log_coefficients(prior, terms, coefficient)
        + stats.norm.logpdf(values, terms.matrix @ coefficient, prior.sd).sum()
    )


def log_coefficients(prior, terms, coefficient):
    standard = np.linalg.solve(terms.to_standard, coefficient)
    standard[0] -= prior.mean
    return stats.norm.logpdf(standard, 0, 2.5).sum()


def log_prior_of_persons(design, p):
    """Each person's states are jointly normal, with a covariance that is written out in full."""
    side, dynamics, prior = design.side, design.model.dynamics, design.priors["ideal_point"]
    terms, coefficient = side.regression.terms, p.get("coefficient")
    if not dynamics:
        return log_regression(prior, p["ideal_point"], terms, coefficient)
    times = np.unique(design.votes.items["period_time"])
    spread, total = p["ideal_point_sd"][0] if dynamics.stationary else prior.sd, 0.0
    means = np.full((design.n_persons, side.dims), prior.mean) if coefficient is None else terms.matrix @ coefficient
    for i, label in enumerate(design.votes.persons.index):
        x, state = p["ideal_point"][side.row_person == i], p["state"][side.state_person == i]
        when, width = times[side.row_period[side.row_person == i]], 1
        given = dynamics.scale.get(label) if isinstance(dynamics.scale, dict) else dynamics.scale
        sd = given * spread / prior.sd if given else p["step_sd"][0]
        if isinstance(dynamics, ip.Spline):  # four cubic B-splines with no inner knot are the Bernstein polynomials
            basis = stats.binom.pmf(np.arange(4), 3, (when[:, None] - times[0]) / np.ptp(times))
            np.testing.assert_allclose(basis[:, basis.any(axis=0)] @ state, x)
            when = np.linspace(0, np.ptp(times), 4)[basis.any(axis=0)]
            width = 1 + side.tracks[i].widening * (1 - np.exp(-((sd / spread) ** 2) / 2 * np.ptp(times) / 3))
        else:
            np.testing.assert_allclose(state[-len(x) :], x)
        apart = np.abs(when[:, None] - when)
        if isinstance(dynamics, ip.AR1):
            around_home = sd**2 / (1 - p["persistence"] ** 2) * p["persistence"] ** apart
            covariance = spread**2 + np.pad(around_home, ((1, 0), (1, 0)))
        elif dynamics.stationary:
            covariance = np.outer(width, width) * spread**2 * np.exp(-((sd / spread) ** 2) / 2 * apart)
        else:
            covariance = spread**2 + sd**2 * (np.minimum.outer(when, when) - when[0])
        total += stats.multivariate_normal(cov=covariance).logpdf((state - means[i]).T).sum()
    total += stats.halfnorm.logpdf(p["step_sd"][0], scale=0.3 * spread / prior.sd) if side.estimates_step else 0
    total += stats.gamma.logpdf(spread, 4, scale=prior.sd / 4) if dynamics.stationary else 0
    return total + (0 if coefficient is None else log_coefficients(prior, terms, coefficient))


def log_prior(design, p):
    priors, dims = design.model.all_priors(), design.model.dims

    def normal(values, name):
        return stats.norm.logpdf(values, priors[name].mean, priors[name].sd).sum()

    plain = "difficulty propensity_sd item_propensity_sd absence_intercept log_gap_mean log_gap_sd line_pull"
    total = sum(normal(p[name], name) for name in plain.split() if name in p)
    total += log_prior_of_persons(design, p)
    terms = design.item_regression("").terms
    total += log_regression(priors["discrimination"], p["discrimination"], terms, p.get("item_coefficient"))
    if "absence_discrimination" in p:
        slopes = priors["absence_discrimination"]
        if "absence_discrimination_sd" in p:
            slopes = ip.Normal(0, p["absence_discrimination_sd"][0])
            total += stats.halfnorm.logpdf(slopes.sd)
        total += log_regression(slopes, p["absence_discrimination"], terms, p.get("absence_item_coefficient"))
        if "absence_difficulty_mean" in p:
            total += stats.norm.logpdf(p["absence_difficulty_mean"], 4, 2)
            total += stats.norm.logpdf(p["absence_difficulty"], p["absence_difficulty_mean"], 1).sum()
        else:
            total += normal(p["absence_difficulty"], "absence_difficulty")
    if "tolerance_sd" in p:
        total += stats.halfnorm.logpdf(p["tolerance_sd"])
        total += stats.halfnorm.logpdf(p["tolerance"], scale=p["tolerance_sd"]).sum()
    for effects, sd in (("absence_propensity", "propensity_sd"), ("item_propensity", "item_propensity_sd")):
        total += stats.norm.logpdf(p[effects], 0, p[sd]).sum() if effects in p else 0
    if "party_propensity" in p:  # independent normals, given that their mean over members is zero
        sd, sizes = p["party_propensity_sd"], design.votes.persons["party"].value_counts()[design.party_days.parties]
        np.testing.assert_allclose(sizes @ p["party_propensity"], 0, atol=1e-9)
        total += stats.halfnorm.logpdf(sd) + stats.norm.logpdf(p["party_propensity"], 0, sd).sum()
        total -= design.n_items * stats.norm.logpdf(0, 0, sd * np.linalg.norm(sizes))
    if "spell_propensity" in p:
        total += stats.norm.logpdf(p["spell_propensity_mean"], -2, 2)
        total += stats.norm.logpdf(p["spell_propensity"], p["spell_propensity_mean"], 1.5).sum()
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

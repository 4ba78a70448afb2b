"""The vote models written out plainly from their equations, cell by cell, with SciPy alone."""

from scipy import stats
from scipy.special import log_expit


def log_cdf(model, eta):
    return stats.norm.logcdf(eta) if model.link == "probit" else log_expit(eta)


def log_likelihood(design, p):
    """`p` is one draw."""
    model, total = design.model, 0.0
    frame = design.votes.to_frame()
    for k, state in enumerate(frame["vote"]):
        i, j, x = (
            design.votes.cells.person[k],
            design.votes.cells.item[k],
            p["ideal_point"][design.side.cell_row[k]],
        )
        eta = p["discrimination"][j] @ x - p["difficulty"][j]
        vote = {"yea": log_cdf(model, eta), "nay": log_cdf(model, -eta)}.get(state, 0.0)
        if model.name == "hurdle":
            away = p["absence_discrimination"][j] @ x - p["absence_difficulty"][j]
            away += p["absence_propensity"][i] if model.propensity else 0
            if state == "absent" or (state == "abstain" and model.abstain == "absent"):
                vote = log_cdf(model, away)
            elif state != "abstain":
                vote += log_cdf(model, -away)
        total += vote
    return total


def log_prior(design, p):
    priors = design.model.all_priors()
    total = sum(stats.norm.logpdf(p[name], prior.mean, prior.sd).sum() for name, prior in priors.items() if name in p)
    if "absence_propensity" in p:
        total += stats.norm.logpdf(p["absence_propensity"], 0, p["propensity_sd"]).sum()
    return total

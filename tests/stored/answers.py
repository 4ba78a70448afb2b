"""What a user would ask of a stored fit."""

import idealpy as ip


def answers(fit):
    """A table for each question that suits the fit."""
    tables = {"loo": ip.loo(fit).pointwise, "diagnose": ip.diagnose(fit).table.reset_index()}
    if any(name.endswith("coefficient") for name in fit.posterior):
        tables["coefficients"] = ip.coefficients(fit)
    if "ideal_point" not in fit.posterior:
        return tables | {"predict": ip.predict(fit, noise=False), "covariances": ip.covariances(fit)}
    points = ip.ideal_points(fit)
    tables |= {
        "ideal_points": points,
        "item_parameters": ip.item_parameters(fit),
        "rank_probabilities": ip.rank_probabilities(fit),
        "pivots": ip.pivots(fit),
        "classification": ip.classification(fit),
        "predictive_checks": ip.predictive_checks(fit),
        "identified_items": ip.item_parameters(ip.identify(fit)),
    }
    if "party" in points and not ip.data_of(fit).parts.grouped:
        tables["party_medians"] = ip.party_medians(fit)
    return tables

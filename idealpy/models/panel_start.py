"""A rough fit of the compositional model by EM, which starts the chains and scales the sampler's steps."""

from typing import TYPE_CHECKING

import numpy as np
import scipy.sparse
from scipy.linalg import block_diag

from idealpy.models import student_t
from idealpy.models.base import StanInputs

if TYPE_CHECKING:
    from idealpy.models.panel import Level, Panel

_STEPS = 12
_NU_GRID = np.geomspace(1, 60, 16)


def add_start(inputs: StanInputs, panel: "Panel") -> None:
    rough = _RoughPanel(panel)
    for _ in range(_STEPS):
        rough.solve()
        rough.update_scales()
    rough.solve()
    district, ratios = panel.district, panel.n_ratios
    averaging = rough.averaging()
    # The election effects with the coefficients summed out, and the coefficients given those effects.
    fixed, varying = slice(rough.n_fixed), slice(rough.n_fixed, None)
    variance = np.linalg.inv(rough.precision[fixed, fixed])
    reaction = variance @ rough.precision[fixed, varying]
    precision = rough.precision[varying, varying] - rough.precision[varying, fixed] @ reaction
    inputs.data |= {
        "n_varying": len(precision),
        "election_precision": (precision + precision.T) / 2,
        "election_pull": rough.pull[varying] - reaction.T @ rough.pull[fixed],
        "coefficient_centre": variance @ rough.pull[fixed],
        "coefficient_axes": np.linalg.cholesky(variance),
        "coefficient_reaction": reaction,
        "district_precision": rough.district_precision.diagonal(axis1=1, axis2=2),
        "averaging_value": averaging.data,
        "averaging_column": averaging.indices + 1,
        "averaging_start": averaging.indptr + 1,
    }
    inputs.add_raw("coefficient", rough.n_fixed)
    inputs.add_raw("election", len(precision))
    inputs.add_raw("district", len(district.labels), district.width * ratios)
    for name, covariance in rough.covariance.items():
        sd = inputs.start[f"{name}_sd"] = np.sqrt(covariance.diagonal())
        inputs.start[f"{name}_factor"] = np.linalg.cholesky(covariance / np.outer(sd, sd)) if len(sd) else np.eye(1)
    for name, nu in (("nu", rough.nu), ("election_nu", 15.0), ("district_nu", 15.0)):
        inputs.start[name] = np.full(int(name in panel.variables), nu)


class _RoughPanel:
    """The "shared" terms are the coefficients and the election effects, in Stan's order. Districts are summed out."""

    def __init__(self, panel: "Panel") -> None:
        self.panel, ratios, n_terms = panel, panel.n_ratios, len(panel.terms.names)
        self.shared_design = scipy.sparse.hstack([panel.terms.standard, _spread(panel.election)], format="csr")
        self.district_design = _spread(panel.district)
        place = np.arange(ratios * self.shared_design.shape[1]).reshape(ratios, -1)
        by_election = place[:, n_terms:].reshape(ratios, len(panel.election.labels), panel.election.width)
        self.order = np.concatenate([place[:, :n_terms].ravel(), by_election.transpose(1, 0, 2).ravel()])
        self.n_fixed = n_terms * ratios
        variance = np.median(np.abs(panel.y - np.median(panel.y, axis=0)), axis=0) ** 2 + 1e-6
        widths = {"error": 1, "election": panel.election.width, "district": panel.district.width}
        self.covariance = {name: np.diag(np.repeat(variance, width)) for name, width in widths.items()}
        self.weight, self.nu = np.ones(len(panel.y)), 10.0

    def solve(self) -> None:
        """The normal posterior of the coefficients and effects, given the covariances and weights."""
        panel, ratios = self.panel, self.panel.n_ratios
        n_districts, width = len(panel.district.labels), panel.district.width
        inverse = {name: np.linalg.inv(covariance) for name, covariance in self.covariance.items()}
        shared, own = (design.T.multiply(self.weight).tocsr() for design in (self.shared_design, self.district_design))
        terms = panel.district.terms.standard
        self.gram = (own @ terms).reshape(n_districts, width, width)
        cross = (own @ self.shared_design).toarray().reshape(n_districts, width, shared.shape[0])
        self.district_precision = np.kron(inverse["error"], self.gram)
        cross = np.kron(inverse["error"], cross)[..., self.order]
        response = panel.y @ inverse["error"]
        own_pull = (own @ response).reshape(n_districts, width, ratios).mT.reshape(n_districts, width * ratios)
        self.district_variance = np.linalg.inv(self.district_precision + inverse["district"])
        reaction = self.district_variance @ cross

        mean, sd = panel.coefficient_priors()
        precision = np.kron(inverse["error"], (shared @ self.shared_design).toarray())[np.ix_(self.order, self.order)]
        precision -= np.tensordot(cross, reaction, axes=([0, 1], [0, 1]))
        precision[range(self.n_fixed), range(self.n_fixed)] += sd**-2
        self.precision = (precision + precision.T) / 2
        self.pull = (shared @ response).ravel("F")[self.order] - np.tensordot(own_pull, reaction)
        self.pull[: self.n_fixed] += mean / sd**2
        prior = block_diag(
            np.zeros((self.n_fixed,) * 2), np.kron(np.eye(len(panel.election.labels)), inverse["election"])
        )
        self.shared_variance = np.linalg.inv(self.precision + prior)
        self.shared = self.shared_variance @ self.pull
        self.effects = np.matvec(self.district_variance, own_pull) - reaction @ self.shared
        self.parameters = np.sum(self.shared_variance * self.precision) + np.sum(
            self.district_variance * self.district_precision
        )

    def update_scales(self) -> None:
        panel, ratios = self.panel, self.panel.n_ratios
        n_elections, size = len(panel.election.labels), panel.election.width * ratios
        election = self.shared[self.n_fixed :].reshape(n_elections, size)
        blocks = self.shared_variance[self.n_fixed :, self.n_fixed :].reshape(n_elections, size, n_elections, size)
        self._update("election", election.T @ election + np.einsum("titj->ij", blocks), n_elections)
        self._update("district", self.effects.T @ self.effects + self.district_variance.sum(axis=0), len(self.effects))
        by_term = self.effects.reshape(len(self.effects), ratios, panel.district.width).mT.reshape(-1, ratios)
        residual = panel.y - self.shared_design @ self.shared[np.argsort(self.order)].reshape(ratios, -1).T
        residual -= self.district_design @ by_term
        residual /= np.sqrt(max(0.1, 1 - self.parameters / residual.size))
        self._update("error", residual.T * self.weight @ residual, len(residual))
        if "nu" in panel.variables:
            distance, nu = np.vecdot(residual @ np.linalg.inv(self.covariance["error"]), residual), _NU_GRID
            fit = student_t.log_density(distance[:, None], nu, ratios).sum(axis=0)
            shape, rate = panel.priors["nu"].for_stan()
            self.nu = nu[np.argmax(fit + shape * np.log(nu) - rate * nu)]
            self.weight = (self.nu + ratios) / (self.nu + distance)

    def averaging(self) -> scipy.sparse.csr_array:
        """The matrix that takes residuals to each district's weighted least-squares effects."""
        level = self.panel.district
        solved = np.matvec(np.linalg.inv(self.gram + 1e-3 * np.eye(level.width))[level.group], level.terms.standard)
        row = level.group[:, None] + len(level.labels) * np.arange(level.width)
        column = np.repeat(np.arange(len(row)), level.width)
        shape = len(level.labels) * level.width, len(row)
        return scipy.sparse.csr_array(((self.weight[:, None] * solved).ravel(), (row.ravel(), column)), shape)

    def _update(self, name: str, squares: np.ndarray, count: int) -> None:
        """One extra, uncorrelated observation keeps a covariance away from singularity."""
        self.covariance[name] = (squares + np.diag(squares.diagonal() / count + 1e-12)) / (count + 1)


def _spread(level: "Level") -> scipy.sparse.csr_array:
    """A level's terms, each in the columns of its row's group."""
    rows, width = level.terms.standard.shape
    columns = (level.group[:, None] * width + np.arange(width)).ravel()
    layout = level.terms.standard.ravel(), columns, np.arange(rows + 1) * width
    return scipy.sparse.csr_array(layout, shape=(rows, len(level.labels) * width))

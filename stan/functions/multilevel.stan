// A level's effects are a matrix with a row for each group, and a column for each term within each log-ratio.

/** Each row's share of a level's effects: its terms times its group's effects, for every log-ratio. */
matrix level_terms(matrix terms, matrix effect, array[] int group, int n_ratios) {
  matrix[rows(terms), n_ratios] total;
  for (c in 1 : n_ratios) {
    int before = (c - 1) * cols(terms);
    vector[rows(terms)] column = col(terms, 1) .* col(effect, before + 1)[group];
    for (q in 2 : cols(terms)) {
      column = column + col(terms, q) .* col(effect, before + q)[group];
    }
    total[ : , c] = column;
  }
  return total;
}

/** Log density, up to a constant, of rows that are multivariate Student-t, or normal if `nu` is empty. */
real rows_log_density(matrix y, vector sd, matrix correlation_factor, array[] real nu) {
  int k = cols(y);
  if (k == 0) {
    return 0;
  }
  matrix[k, k] factor = diag_pre_multiply(sd, correlation_factor);
  matrix[k, k] whitening = inverse(factor)';
  vector[rows(y)] distance = square(y * whitening) * rep_vector(1, k);
  real volume = rows(y) * sum(log(diagonal(factor)));
  if (size(nu) == 0) {
    return -0.5 * sum(distance) - volume;
  }
  return rows(y) * (lgamma((nu[1] + k) / 2) - lgamma(nu[1] / 2) - 0.5 * k * log(nu[1]))
         - volume - 0.5 * (nu[1] + k) * sum(log1p(distance / nu[1]));
}

/**
 * Each election's effects in turn, from standard normal `raw` values. The map follows their normal approximation
 * given their covariance, with the coefficients and districts summed out, which leaves no funnel and no ridge.
 */
vector elections_jacobian(vector raw, matrix precision, vector pull, vector sd, matrix correlation_factor) {
  int k = rows(sd);
  matrix[k, k] prior_precision = inverse(tcrossprod(diag_pre_multiply(sd, correlation_factor)));
  matrix[rows(raw), rows(raw)] total = precision + rep_matrix(0 * sd[1], rows(raw), rows(raw));  // keeps the fast layout
  for (t in 1 : rows(raw) %/% k) {
    total[(t - 1) * k + 1 : t * k, (t - 1) * k + 1 : t * k] += 0.5 * (prior_precision + prior_precision');
  }
  matrix[rows(raw), rows(raw)] factor = cholesky_decompose(total);
  jacobian += -sum(log(diagonal(factor)));
  return mdivide_left_spd(total, pull + factor * raw);
}

/** Correlated effects from raw values: `pooled_jacobian` on each column, given the columns before it. */
matrix correlated_jacobian(matrix raw, vector sd, matrix correlation_factor, matrix estimate, matrix precision) {
  int k = cols(raw);
  matrix[k, k] factor = diag_pre_multiply(sd, correlation_factor);
  matrix[rows(raw), k] effect;
  matrix[rows(raw), k] innovation;
  for (c in 1 : k) {
    vector[rows(raw)] expected = rep_vector(0, rows(raw));
    for (before in 1 : c - 1) {
      expected = expected + factor[c, before] * col(innovation, before);
    }
    vector[rows(raw)] own = pooled_jacobian(col(raw, c), factor[c, c], col(estimate, c) - expected, col(precision, c));
    effect[ : , c] = expected + own;
    innovation[ : , c] = own / factor[c, c];
  }
  return effect;
}

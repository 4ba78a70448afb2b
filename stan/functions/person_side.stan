/** Values less the part that covariates explain. */
matrix unexplained(matrix values, matrix terms, matrix coefficient) {
  if (cols(terms) == 0) {
    return values;
  }
  return values - terms * coefficient;
}

/** A regression's coefficients: their estimate from `values`, plus raw steps along the axes of their uncertainty. */
matrix regression(matrix raw, matrix values, matrix estimator, matrix axes) {
  return estimator * values + axes * raw;
}

/** The same sparse matrix times each column. */
matrix sparse_product(int height, vector value, array[] int column, array[] int start, matrix x) {
  matrix[height, cols(x)] product;
  for (d in 1 : cols(x)) {
    product[ : , d] = csr_matrix_times_vector(height, rows(x), value, column, start, col(x, d));
  }
  return product;
}

/**
 * Log density, up to a constant, of each step from one state of a person to the next, `gap` later. It is a random
 * walk if `persistence` is empty, and otherwise an AR(1) process around the person's `home` state.
 */
real steps_log_density(matrix state, array[] int to, array[] int from, array[] int home, vector gap, vector step_sd,
                       array[] real persistence) {
  vector[size(to)] kept = rep_vector(1, size(to));
  vector[size(to)] sd = step_sd .* sqrt(gap);
  if (size(persistence)) {
    kept = exp(log(persistence[1]) * gap);
    sd = step_sd .* sqrt((1 - square(kept)) / (1 - square(persistence[1])));
  }
  real total = -cols(state) * sum(log(sd));
  for (d in 1 : cols(state)) {
    vector[size(to)] step = col(state, d)[to] - kept .* col(state, d)[from] - (1 - kept) .* col(state, d)[home];
    total += -0.5 * dot_self(step ./ sd);
  }
  return total;
}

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

/** The sums of consecutive runs of `length` values. Run k begins at start[k], and the last entry of `start` ends them. */
vector run_sums(int length, vector values, array[] int start) {
  if (length == 0) {
    return rep_vector(0, size(start) - 1);
  }
  return csr_matrix_times_vector(size(start) - 1, length, rep_vector(1, length),
                                 linspaced_int_array(length, 1, length), start, values);
}

/**
 * The log density, up to a constant, of each person's states, given as distances from that person's prior mean.
 * The `home` state has sd `spread`. Each step, `to` a state from the one before, takes the time `gap`, and is
 *   with a `persistence`:  a step of an AR(1) process around the home state;
 *   if `stationary`:       a step of a walk that is pulled back just enough to keep its spread;
 *   otherwise:             a step of a plain random walk.
 * `widening` lets a spline's inner coefficients spread more widely, so that the path that averages them does not sag.
 */
vector path_log_densities(matrix distance, real spread, vector step_sd, array[] real persistence, int stationary,
                          array[] int home, array[] int to, array[] int from, array[] int home_of_step,
                          array[] int first_step, vector gap, vector widening, real knot_gap) {
  vector[rows(step_sd)] forgetting = 0.5 * square(step_sd / spread);
  vector[rows(step_sd)] width = 1 - widening .* expm1(-knot_gap * forgetting);
  matrix[rows(step_sd), cols(distance)] state = diag_pre_multiply(inv(width), distance);
  vector[size(to)] kept = rep_vector(1, size(to));
  vector[size(to)] sd = step_sd[to] .* sqrt(gap);
  if (size(persistence)) {
    kept = exp(log(persistence[1]) * gap);
    sd = step_sd[to] .* sqrt((1 - square(kept)) / (1 - square(persistence[1])));
  } else if (stationary) {
    kept = exp(-forgetting[to] .* gap);
    sd = spread * sqrt(-expm1(-2 * forgetting[to] .* gap));
  }
  vector[size(to)] steps = rep_vector(0, size(to));
  vector[size(home)] homes = rep_vector(0, size(home));
  for (d in 1 : cols(state)) {
    vector[size(to)] step = col(state, d)[to] - kept .* col(state, d)[from];
    if (size(persistence)) {
      step = step - (1 - kept) .* col(state, d)[home_of_step];
    }
    steps = steps - 0.5 * square(step ./ sd) - log(sd .* width[to]);
    homes = homes - 0.5 * square(col(state, d)[home] / spread) - log(spread * width[home]);
  }
  return homes + run_sums(size(to), steps, first_step);
}

/** Each state less the prior mean of the person whose it is. */
matrix from_prior_mean(matrix state, real mean, matrix terms, matrix coefficient, array[] int person) {
  return unexplained(state, terms[person], coefficient) - mean;
}

/** The sd of a step at each state: the estimated one, or the one given, which is in units of the chamber's spread. */
vector state_step_sd(vector given, vector takes_estimate, array[] real estimate, real spread) {
  return given * spread + sum(estimate) * takes_estimate;
}

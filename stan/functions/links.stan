// The link F is the normal CDF if `probit`, else the logistic.
// These forms are the fast ones: Stan evaluates inv_logit, log and exp on many cells at once,
// and log_inv_logit, bernoulli_logit and std_normal_lcdf one cell at a time.

/**
 * Sum of log F(side * eta) over the cells, up to a constant.
 * `side` is +1 where the event happened, -1 where it did not, and 0 for a cell to ignore.
 */
real binary_log_lik(matrix side, matrix eta, int probit) {
  if (probit) {
    return sum(log(erfc((-sqrt(0.5) * side) .* eta)));
  }
  // Named, or the compiler would merge the two steps into log_inv_logit.
  matrix[rows(side), cols(side)] chance = inv_logit(side .* eta);
  return sum(log(chance));
}

/** F(eta). */
vector link_chance(vector eta, int probit) {
  if (probit) {
    return 0.5 * erfc(-sqrt(0.5) * eta);
  }
  return inv_logit(eta);
}

/** Sum of log F(eta), up to a constant. */
real sum_log_chance(vector eta, int probit) {
  if (probit) {
    return sum(log(erfc(-sqrt(0.5) * eta)));
  }
  return sum(log(link_chance(eta, probit)));
}

/**
 * F(half - eta) - F(-half - eta): the chance of landing within `half` of zero.
 * It is taken in the lower tail, where the difference does not cancel to nothing.
 * The length `n` is given, because once inlined `rows(eta)` would compute eta again.
 */
vector link_within(int n, vector eta, vector half, int probit) {
  vector[n] distance = abs(eta);
  vector[n] reach = half;
  return link_chance(reach - distance, probit) - link_chance(-reach - distance, probit);
}

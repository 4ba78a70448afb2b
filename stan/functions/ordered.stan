/** A table whose cells are `side` times their item's value. */
matrix signed_by_item(matrix side, vector value, array[] int item) {
  if (size(item) == 0) {
    return diag_post_multiply(side, value);
  }
  return diag_pre_multiply(value[item], side);
}

/**
 * Log-likelihood of ordered responses, P(y > k) = F(eta - cutpoint[k]), up to a constant.
 * The top and bottom levels are yes/no events, marked +1 and -1 in `side`. The inner ones are listed:
 * their row, their item, and the place in `cutpoint` of the cut below them.
 */
real ordered_log_lik(matrix side, matrix x, matrix slope, vector intercept, matrix cutpoint,
                     array[] int row, array[] int item, array[] int inner_row, array[] int inner_item,
                     array[] int inner_cut, int probit) {
  int n_cuts = cols(cutpoint);
  vector[rows(cutpoint)] bottom = col(cutpoint, 1);
  vector[rows(cutpoint)] top = col(cutpoint, n_cuts);
  matrix[rows(cutpoint), n_cuts - 1] below = cutpoint[ : , 1 : n_cuts - 1];
  matrix[rows(cutpoint), n_cuts - 1] half = 0.5 * (cutpoint[ : , 2 : n_cuts] - below);
  real ends = binary_log_lik(side, predictor(x, slope, intercept + 0.5 * (top + bottom), row, item)
                                   - signed_by_item(side, 0.5 * (top - bottom), item), probit);
  return ends + sum(log(link_within(size(inner_cut), listed_predictor(x, slope, intercept, inner_row, inner_item)
                                    - to_vector(below + half)[inner_cut], to_vector(half)[inner_cut], probit)));
}

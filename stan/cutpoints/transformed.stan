// Each item's cutpoints sum to zero, since its difficulty carries their location.
vector[n_log_gaps] log_gap;          // if per item, less log_gap_mean: beside it, a tiny one would be lost to rounding
matrix[n_items, n_gaps ? n_gaps + 1 : 0] cutpoint;
if (n_gaps) {
  matrix[n_items, n_gaps] gap;
  if (per_item) {
    log_gap = pooled_jacobian(log_gap_raw, log_gap_sd[1], log_gap_estimate - log_gap_mean[1], log_gap_precision);
    for (k in 1 : n_gaps) {
      gap[ : , k] = exp(log_gap_mean[1] + log_gap[(k - 1) * n_items + 1 : k * n_items]);
    }
  } else {
    log_gap = log_gap_estimate + log_gap_raw ./ sqrt(log_gap_precision);
    jacobian += sum(log_gap);
    gap = rep_matrix(exp(log_gap)', n_items);
  }
  cutpoint = gap * gaps_to_cutpoints;
}

if (per_item) {
  log_gap_mean ~ normal(log_gap_mean_prior[1], log_gap_mean_prior[2]);
  log_gap_sd ~ normal(log_gap_sd_prior[1], log_gap_sd_prior[2]);
  log_gap ~ normal(0, log_gap_sd[1]);
} else if (n_gaps) {
  exp(log_gap) ~ normal(cutpoint_gap_prior[1], cutpoint_gap_prior[2]);
}

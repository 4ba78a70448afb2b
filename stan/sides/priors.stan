if (moving) {
  // Steps are measured against the chamber's spread, since the items' priors decide how wide that is.
  ideal_point_sd ~ gamma(ideal_point_sd_prior[1], ideal_point_sd_prior[2] / ideal_point_prior[2]);
  step_sd ~ normal(step_sd_prior[1] * stretch, step_sd_prior[2] * stretch);
  target += path_log_densities(from_prior_mean(state, ideal_point_prior[1], person_terms, coefficient, state_person),
                               ideal_point_prior[2] * stretch,
                               state_step_sd(given_step_sd, takes_step_sd, step_sd, stretch), persistence, stationary,
                               home_state, step_to, step_from, step_home, first_step, step_gap, widening, knot_gap);
} else {
  to_vector(unexplained(ideal_point, person_terms, coefficient)) ~ normal(ideal_point_prior[1], ideal_point_prior[2]);
}
if (n_person_terms) {
  to_vector(coefficient) ~ normal(coefficient_prior[1], coefficient_prior[2]);
}
if (n_item_terms) {
  to_vector(item_coefficient) ~ normal(coefficient_prior[1], coefficient_prior[2]);
}

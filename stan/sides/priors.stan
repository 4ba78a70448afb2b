if (moving) {
  to_vector(unexplained(state[home_state], person_terms, coefficient)) ~ normal(ideal_point_prior[1], ideal_point_prior[2]);
  step_sd ~ normal(step_sd_prior[1], step_sd_prior[2]);
  target += steps_log_density(state, step_to, step_from, step_home, step_gap,
                              given_step_sd[step_to] + sum(step_sd) * takes_step_sd[step_to], persistence);
} else {
  to_vector(unexplained(ideal_point, person_terms, coefficient)) ~ normal(ideal_point_prior[1], ideal_point_prior[2]);
}
if (n_person_terms) {
  to_vector(coefficient) ~ normal(coefficient_prior[1], coefficient_prior[2]);
}
if (n_item_terms) {
  to_vector(item_coefficient) ~ normal(coefficient_prior[1], coefficient_prior[2]);
}

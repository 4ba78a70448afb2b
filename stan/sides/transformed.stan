matrix[n_rows, n_dims] ideal_point;
matrix[moving * n_states, n_dims] state;
matrix[n_person_terms, n_dims] coefficient;
real stretch = stationary ? sum(ideal_point_sd) / ideal_point_prior[2] : 1;
if (moving) {
  // A home state's own prior is within its precision.
  vector[n_states] mode_sd = state_step_sd(given_step_sd, takes_step_sd, step_sd, stretch) + 1e6 * is_home;
  for (d in 1 : n_dims) {
    vector[n_states] movement = shrunk_jacobian(col(person_raw, d), mode_sd, col(mode_estimate, d), col(mode_precision, d));
    state[ : , d] = csr_matrix_times_vector(n_states, n_states, col(loading_value, d), loading_column, loading_start, movement);
  }
  ideal_point = sparse_product(n_rows, weight_value, weight_column, weight_start, state);
  if (n_person_terms) {
    coefficient = regression(coefficient_raw, state[home_state], person_estimator, person_coefficient_axes);
  }
} else {
  ideal_point = person_centre + person_spread .* person_raw;
  if (n_person_terms) {
    coefficient = regression(coefficient_raw, ideal_point, person_estimator, person_coefficient_axes);
  }
}

matrix[n_items, n_dims] discrimination;
vector[n_items] difficulty;
matrix[n_item_terms, n_dims] item_coefficient;
{
  matrix[n_items, n_dims + 1] item = unwhiten(item_raw, item_centre, item_axes);
  discrimination = item[ : , 1 : n_dims];
  difficulty = col(item, n_dims + 1);
  if (n_item_terms) {
    item_coefficient = regression(item_coefficient_raw, discrimination, item_estimator, item_coefficient_axes);
  }
}

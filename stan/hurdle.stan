// The hurdle model (Kubinec 2018). A person first shows up or not,
//   P(absent) = F(absence_discrimination * ideal_point - absence_difficulty + absence_propensity),
// and if present votes as in the binary or the ordinal model.
functions {
  #include functions/votes.stan
  #include functions/ordered.stan
}
data {
  #include sides/data.stan
  #include sides/votes.stan
  #include cutpoints/data.stan
  matrix[height, width] absent;      // +1 absent, -1 present, 0 ineligible
  int<lower=0, upper=1> propensity;

  vector[2] absence_discrimination_prior;
  vector[2] absence_difficulty_prior;
  vector[2] propensity_sd_prior;

  matrix[n_items, n_dims + 1] absence_centre;
  array[n_dims + 1] matrix[n_items, n_dims + 1] absence_axes;
  matrix[n_dims + 1, n_items * (n_dims + 1)] absence_drift;
  matrix[n_item_terms, n_items] absence_item_estimator;
  matrix[n_item_terms, n_item_terms] absence_item_coefficient_axes;
  vector[n_persons] propensity_estimate;
  vector[n_persons] propensity_precision;
}
parameters {
  #include sides/parameters.stan
  #include cutpoints/parameters.stan
  matrix[n_items, n_dims + 1] absence_raw;
  matrix[n_item_terms, n_dims] absence_item_coefficient_raw;
  vector[propensity * n_persons] propensity_raw;
  array[propensity] real<lower=0> propensity_sd;
}
transformed parameters {
  // These declare ideal_point, discrimination and difficulty; and cutpoint.
  #include sides/transformed.stan
  #include cutpoints/transformed.stan
  matrix[n_items, n_dims] absence_discrimination;
  vector[n_items] absence_difficulty;
  matrix[n_item_terms, n_dims] absence_item_coefficient;
  vector[n_persons] absence_propensity = rep_vector(0, n_persons);
  {
    // Adding the same line in x to every item and taking it from every person changes no probability.
    // `drift` takes long steps in that direction, along which the sampler would otherwise crawl.
    vector[n_dims + 1] drift = absence_drift * to_vector(absence_raw);
    matrix[n_items, n_dims + 1] item = unwhiten(absence_raw, absence_centre, absence_axes) + rep_matrix(drift', n_items);
    absence_discrimination = item[ : , 1 : n_dims];
    absence_difficulty = col(item, n_dims + 1);
    if (n_item_terms) {
      absence_item_coefficient = regression(absence_item_coefficient_raw, absence_discrimination,
                                            absence_item_estimator, absence_item_coefficient_axes);
    }
    if (propensity) {
      absence_propensity = pooled_jacobian(propensity_raw, propensity_sd[1], propensity_estimate, propensity_precision)
                           - (ideal_point[1 : n_persons] * drift[1 : n_dims] - drift[n_dims + 1]);
    }
  }
}
model {
  // ideal_point ~ normal(ideal_point_prior[1], ideal_point_prior[2]), with any covariates and dynamics.
  #include sides/priors.stan
  to_vector(unexplained(discrimination, item_terms, item_coefficient))
    ~ normal(discrimination_prior[1], discrimination_prior[2]);
  difficulty ~ normal(difficulty_prior[1], difficulty_prior[2]);
  #include cutpoints/prior.stan
  to_vector(unexplained(absence_discrimination, item_terms, absence_item_coefficient))
    ~ normal(absence_discrimination_prior[1], absence_discrimination_prior[2]);
  absence_difficulty ~ normal(absence_difficulty_prior[1], absence_difficulty_prior[2]);
  if (n_item_terms) {
    to_vector(absence_item_coefficient) ~ normal(coefficient_prior[1], coefficient_prior[2]);
  }
  if (propensity) {
    propensity_sd ~ normal(propensity_sd_prior[1], propensity_sd_prior[2]);
    absence_propensity ~ normal(0, propensity_sd[1]);
  }

  target += binary_log_lik(absent, shifted_predictor(ideal_point, absence_discrimination, absence_difficulty,
                                                     absence_propensity[row_person], cell_row, cell_item), probit);
  if (n_gaps == 0) {
    target += binary_log_lik(vote, predictor(ideal_point, discrimination, difficulty, cell_row, cell_item), probit);
  } else {
    target += ordered_log_lik(vote, ideal_point, discrimination, difficulty, cutpoint,
                              cell_row, cell_item, inner_row, inner_item, inner_cut, probit);
  }
}

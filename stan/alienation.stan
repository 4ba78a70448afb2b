// The alienation model (Rosas, Shomer and Haptonstahl). A person turns out with probability
//   F(alienation[1] + alienation[2] * ideal_point - alienation[3] * ideal_point^2 - absence_propensity),
// and then votes as in the binary model. In more dimensions the linear terms come first, then each square and product.
functions {
  #include functions/votes.stan

  vector quadratic(matrix x, vector coefficient) {
    int k = 1 + cols(x);
    vector[rows(x)] total = coefficient[1] + x * coefficient[2 : k];
    for (d in 1 : cols(x)) {
      for (e in d : cols(x)) {
        k += 1;
        total = total - (d == e ? 1 : 2) * coefficient[k] * (col(x, d) .* col(x, e));
      }
    }
    return total;
  }

  /** Sum of count * log F(eta). Rows with no count are zeroed first, since 0 * log(0) is undefined. */
  real count_log_lik(data vector count, vector eta, int probit) {
    return dot_product(count, log(link_chance(fmin(count, 1) .* eta, probit)));
  }
}
data {
  #include sides/data.stan
  #include sides/votes.stan
  vector[n_rows] times_cast;
  vector[n_rows] times_silent;
  int<lower=0, upper=1> propensity;

  int<lower=3> n_terms;
  vector[n_terms] alienation_prior_mean;
  vector[n_terms] alienation_prior_sd;
  vector[n_terms] alienation_positive;
  vector[2] propensity_sd_prior;

  vector[n_terms] alienation_centre;
  matrix[n_terms, n_terms] alienation_axes;
  vector[n_persons] turnout_estimate;
  vector[n_persons] propensity_precision;
  array[n_persons] int typical_row;
}
parameters {
  #include sides/parameters.stan
  vector[n_terms] alienation_raw;
  vector[propensity * n_persons] propensity_raw;
  array[propensity] real<lower=0> propensity_sd;
}
transformed parameters {
  // Declares ideal_point, discrimination and difficulty.
  #include sides/transformed.stan
  vector[n_terms] alienation = alienation_centre + alienation_axes * alienation_raw;
  for (k in 1 : n_terms) {
    alienation[k] = positive_if_jacobian(alienation[k], alienation_axes[k, k], alienation_positive[k]);
  }
  vector[n_persons] absence_propensity = rep_vector(0, n_persons);
  if (propensity) {
    absence_propensity = pooled_jacobian(propensity_raw, propensity_sd[1],
                                         quadratic(ideal_point, alienation)[typical_row] - turnout_estimate,
                                         propensity_precision);
  }
}
model {
  // ideal_point ~ normal(ideal_point_prior[1], ideal_point_prior[2]), with any covariates and dynamics.
  #include sides/priors.stan
  to_vector(unexplained(discrimination, item_terms, item_coefficient))
    ~ normal(discrimination_prior[1], discrimination_prior[2]);
  difficulty ~ normal(difficulty_prior[1], difficulty_prior[2]);
  alienation ~ normal(alienation_prior_mean, alienation_prior_sd);
  if (propensity) {
    propensity_sd ~ normal(propensity_sd_prior[1], propensity_sd_prior[2]);
    absence_propensity ~ normal(0, propensity_sd[1]);
  }

  vector[n_rows] turnout = quadratic(ideal_point, alienation) - absence_propensity[row_person];
  target += count_log_lik(times_cast, turnout, probit) + count_log_lik(times_silent, -turnout, probit);
  target += binary_log_lik(vote, predictor(ideal_point, discrimination, difficulty, cell_row, cell_item), probit);
}

// The indifference model (Rosas, Shomer and Haptonstahl). With eta = discrimination * ideal_point - difficulty,
//   P(yea) = F(eta - tolerance),   P(nay) = F(-eta - tolerance),   and the rest is non-response.
// With `propensity`, a person may also be away whatever the bill says, with probability
//   F(absence_intercept + absence_propensity + item_propensity).
// Tolerances are then pooled, or one large tolerance would be the cheapest way to explain a long absence.
functions {
  #include functions/votes.stan

  real indifference_log_lik(matrix eta, vector tolerance, vector person_away, vector item_away,
                            array[] int cast, vector cast_side, array[] int cast_person, array[] int cast_item,
                            array[] int silent, array[] int silent_person, array[] int silent_item,
                            int propensity, int probit) {
    real total = sum_log_chance(cast_side .* to_vector(eta)[cast] - tolerance[cast_person], probit);
    vector[size(silent)] unmoved = link_within(size(silent), to_vector(eta)[silent], tolerance[silent_person], probit);
    if (propensity) {
      vector[size(silent)] away = link_chance(person_away[silent_person] + item_away[silent_item], probit);
      total += sum_log_chance((-person_away)[cast_person] - item_away[cast_item], probit);
      total += sum(log(away + (1 - away) .* unmoved));
    } else {
      total += sum(log(unmoved));
    }
    return total;
  }
}
data {
  #include sides/data.stan
  #include attendance/cells.stan
  #include attendance/data.stan
  array[n_cast] int cast_item;
  int<lower=0, upper=1> pools_tolerance;
  vector[2] tolerance_prior;         // the ends of a uniform prior, if not pooled
  vector[2] tolerance_sd_prior;
  vector[pools_tolerance * n_persons] tolerance_precision;
  vector[2] absence_intercept_prior;
  real intercept_centre;
  real intercept_spread;
}
parameters {
  #include sides/parameters.stan
  #include attendance/parameters.stan
  vector<lower=tolerance_prior[1], upper=tolerance_prior[2]>[(1 - pools_tolerance) * n_persons] bounded_tolerance;
  vector<lower=0>[pools_tolerance * n_persons] tolerance_in_spreads;
  array[pools_tolerance] real<lower=0> tolerance_sd;
  vector[propensity] intercept_raw;
}
transformed parameters {
  // These declare ideal_point, discrimination and difficulty; and absence_propensity, item_propensity and drift.
  #include sides/transformed.stan
  #include attendance/transformed.stan
  real absence_intercept = intercept_centre + intercept_spread * sum(intercept_raw) - drift;
  vector[n_persons] tolerance;
  if (pools_tolerance) {
    tolerance = pooled_jacobian(tolerance_in_spreads, tolerance_sd[1], rep_vector(0, n_persons), tolerance_precision);
  } else {
    tolerance = bounded_tolerance;
  }
}
model {
  // ideal_point ~ normal(ideal_point_prior[1], ideal_point_prior[2]), with any covariates and dynamics.
  #include sides/priors.stan
  to_vector(unexplained(discrimination, item_terms, item_coefficient))
    ~ normal(discrimination_prior[1], discrimination_prior[2]);
  difficulty ~ normal(difficulty_prior[1], difficulty_prior[2]);
  absence_intercept ~ normal(absence_intercept_prior[1], absence_intercept_prior[2]);
  #include attendance/prior.stan
  if (pools_tolerance) {
    tolerance_sd ~ normal(tolerance_sd_prior[1], tolerance_sd_prior[2]);
    tolerance ~ normal(0, tolerance_sd[1]);
  }

  target += indifference_log_lik(predictor(ideal_point, discrimination, difficulty, cell_row, cell_item),
                                 tolerance, absence_intercept + absence_propensity, item_propensity,
                                 cast, cast_side, cast_person, cast_item, silent, silent_person, silent_item,
                                 propensity, probit);
}

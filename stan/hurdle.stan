// The hurdle model. There are two ways to miss a vote: to be away whatever the bill says, and to avoid the bill.
//   P(not away) = exp(-exp(absence_intercept + absence_propensity + item_propensity)),
//   P(avoids)   = F(absence_discrimination * ideal_point - absence_difficulty).
// Without `propensity` nobody is away, as in Kubinec (2018). Those present vote as in the binary or the ordinal model.
functions {
  #include functions/votes.stan
  #include functions/ordered.stan

  /** Sum of log P(not away) over the cells marked -1. In this form it needs no derivative for each cell. */
  real not_away_log_lik(data matrix absent, vector row_hazard, vector item_hazard, array[] int row, array[] int item) {
    if (size(row) == 0) {
      return dot_product(row_hazard, absent * item_hazard);
    }
    return dot_product(col(absent, 1), row_hazard[row] .* item_hazard[item]);
  }

  /** Sum of log P(away or avoids). */
  real either_way_log_lik(vector hazard, vector against_avoiding, int probit) {
    return sum(log(1 - exp(-hazard) .* link_chance(against_avoiding, probit)));
  }
}
data {
  #include sides/data.stan
  #include sides/votes.stan
  #include cutpoints/data.stan
  #include attendance/data.stan
  matrix[height, width] absent;      // -1 present, 0 ineligible; an absence is +1, or with `propensity` 0 and listed
  int<lower=0> n_absences;
  array[n_absences] int absence_row;
  array[n_absences] int absence_item;

  // The items' sd and mean are estimated if pooled, and otherwise those of their priors.
  int<lower=0, upper=1> pools_discrimination;
  int<lower=0, upper=1> pools_difficulty;
  vector[2] absence_discrimination_prior;
  vector[2] absence_difficulty_prior;
  vector[2] absence_discrimination_sd_prior;
  vector[2] absence_difficulty_mean_prior;
  vector[2] absence_intercept_prior;

  // Rough estimates: see functions/scaling.stan.
  matrix[n_items, n_dims + 1] absence_centre;
  array[n_dims + 1] matrix[n_items, n_dims + 1] absence_axes;
  matrix[n_item_terms, n_items] absence_item_estimator;
  matrix[n_item_terms, n_item_terms] absence_item_coefficient_axes;
  matrix[pools_discrimination * n_items, n_dims] slope_estimate;
  matrix[pools_discrimination * n_items, n_dims] slope_precision;
  vector[pools_difficulty * n_items] follows_mean;
  vector[3 * pools_difficulty] mean_scaling;       // its centre, its spread, and its slope on the discriminations' sd
  vector[2 * propensity] intercept_scaling;        // its centre and its spread
  // For the trade between the two ways: see the transformed parameters.
  vector[3 * propensity] trade_scaling;            // the link's steepness, the ideal points' variance, the mean hazard's log
  vector[propensity * n_items] item_trade;
  vector[propensity * n_items] intercept_trade;
}
parameters {
  #include sides/parameters.stan
  #include cutpoints/parameters.stan
  #include attendance/parameters.stan
  matrix[n_items, n_dims + 1] absence_raw;
  matrix[n_item_terms, n_dims] absence_item_coefficient_raw;
  array[pools_discrimination] real<lower=0> absence_discrimination_sd;
  vector[pools_difficulty] mean_raw;
  vector[propensity] intercept_raw;
}
transformed parameters {
  // These declare ideal_point, discrimination and difficulty; cutpoint; and absence_propensity, item_propensity, drift.
  #include sides/transformed.stan
  #include cutpoints/transformed.stan
  #include attendance/transformed.stan
  matrix[n_items, n_dims] absence_discrimination;
  vector[n_items] absence_difficulty;
  matrix[n_item_terms, n_dims] absence_item_coefficient;
  real absence_difficulty_mean = absence_difficulty_prior[1];
  real absence_intercept = 0;
  {
    matrix[n_items, n_dims + 1] item = unwhiten(absence_raw, absence_centre, absence_axes);
    absence_discrimination = item[ : , 1 : n_dims];
    absence_difficulty = col(item, n_dims + 1);
  }
  if (n_item_terms) {
    absence_item_coefficient = absence_item_coefficient_axes * absence_item_coefficient_raw;
    if (pools_discrimination) {
      absence_item_coefficient = absence_item_coefficient + absence_item_estimator * slope_estimate;
    } else {
      absence_item_coefficient = absence_item_coefficient + absence_item_estimator * absence_discrimination;
    }
  }
  if (pools_discrimination) {
    for (d in 1 : n_dims) {
      vector[n_items] expected = rep_vector(0, n_items);
      if (n_item_terms) {
        expected = item_terms * col(absence_item_coefficient, d);
      }
      absence_discrimination[ : , d] = expected + pooled_jacobian(col(absence_raw, d), absence_discrimination_sd[1],
                                                                  col(slope_estimate, d) - expected,
                                                                  col(slope_precision, d));
    }
  }
  if (pools_difficulty) {
    real moved = mean_scaling[2] * mean_raw[1] + mean_scaling[3] * sum(absence_discrimination_sd);
    absence_difficulty_mean = mean_scaling[1] + moved;
    absence_difficulty = absence_difficulty + follows_mean * moved;
  }
  if (propensity) {
    // An item's absences fix the sum of its two hazards, which bends its posterior into an L. This shear straightens
    // it: the raw propensity sets the sum, and the raw difficulty the split. It keeps the split, so its Jacobian is 1.
    real steepness = trade_scaling[1];
    vector[n_items] slope_size = square(steepness * absence_discrimination) * rep_vector(trade_scaling[2], n_dims);
    vector[n_items] split = sqrt(1 + slope_size) - 1 - steepness * absence_difficulty - item_propensity - trade_scaling[3];
    vector[n_items] taken_over = log1p_exp(split);
    item_propensity = item_propensity - item_trade .* taken_over;
    absence_difficulty = absence_difficulty + item_trade .* taken_over / steepness;
    absence_intercept = intercept_scaling[1] + intercept_scaling[2] * intercept_raw[1] - drift
                        - dot_product(intercept_trade, taken_over);
  }
}
model {
  // ideal_point ~ normal(ideal_point_prior[1], ideal_point_prior[2]), with any covariates and dynamics.
  #include sides/priors.stan
  to_vector(unexplained(discrimination, item_terms, item_coefficient))
    ~ normal(discrimination_prior[1], discrimination_prior[2]);
  difficulty ~ normal(difficulty_prior[1], difficulty_prior[2]);
  #include cutpoints/prior.stan

  absence_discrimination_sd ~ normal(absence_discrimination_sd_prior[1], absence_discrimination_sd_prior[2]);
  absence_difficulty_mean ~ normal(absence_difficulty_mean_prior[1], absence_difficulty_mean_prior[2]);
  to_vector(unexplained(absence_discrimination, item_terms, absence_item_coefficient))
    ~ normal(absence_discrimination_prior[1],
             pools_discrimination ? sum(absence_discrimination_sd) : absence_discrimination_prior[2]);
  absence_difficulty ~ normal(absence_difficulty_mean, absence_difficulty_prior[2]);
  if (n_item_terms) {
    to_vector(absence_item_coefficient) ~ normal(coefficient_prior[1], coefficient_prior[2]);
  }
  absence_intercept ~ normal(absence_intercept_prior[1], absence_intercept_prior[2]);
  #include attendance/prior.stan

  target += binary_log_lik(absent, predictor(ideal_point, absence_discrimination, absence_difficulty,
                                             cell_row, cell_item), probit);
  if (propensity) {
    vector[n_rows] row_hazard = exp(absence_intercept + absence_propensity)[row_person];
    vector[n_items] item_hazard = exp(item_propensity);
    target += not_away_log_lik(absent, row_hazard, item_hazard, cell_row, cell_item);
    target += either_way_log_lik(row_hazard[absence_row] .* item_hazard[absence_item],
                                 listed_predictor(ideal_point, -absence_discrimination, -absence_difficulty,
                                                  absence_row, absence_item), probit);
  }
  if (n_gaps == 0) {
    target += binary_log_lik(vote, predictor(ideal_point, discrimination, difficulty, cell_row, cell_item), probit);
  } else {
    target += ordered_log_lik(vote, ideal_point, discrimination, difficulty, cutpoint,
                              cell_row, cell_item, inner_row, inner_item, inner_cut, probit);
  }
}

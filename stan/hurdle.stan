// The hurdle model. There are two ways to miss a vote: to be away whatever the bill says, and to avoid the bill.
//   P(not away) = exp(-exp(absence_intercept + absence_propensity + item_propensity + party_propensity)),
//   P(avoids)   = F(absence_discrimination * ideal_point - absence_difficulty).
// Someone who missed the item before has exp(spell_propensity) added to the hazard of being away.
// Without `propensity` nobody is away, as in Kubinec (2018). Those present vote as in the binary or the ordinal model.
functions {
  #include functions/votes.stan
  #include functions/ordered.stan

  /** Where some cells of a matrix with `height` rows stand, when it is read column by column. */
  array[] int places(array[] int row, array[] int column, int height) {
    array[size(row)] int place;
    for (n in 1 : size(row)) {
      place[n] = row[n] + (column[n] - 1) * height;
    }
    return place;
  }

  /**
   * Sum of log P(not away) over the cells marked -1. In this form it needs no derivative for each cell.
   * A group is a party on an item.
   */
  real not_away_log_lik(data matrix absent, vector row_hazard, matrix group_hazard, array[] int own_party,
                        array[] int row, array[] int group) {
    if (size(row) == 0) {
      return dot_product(row_hazard, to_vector(absent * group_hazard)[own_party]);
    }
    return dot_product(col(absent, 1), row_hazard[row] .* to_vector(group_hazard)[group]);
  }

  /** Sum of log P(away or avoids). */
  real either_way_log_lik(vector log_not_away, vector against_avoiding, int probit) {
    return sum(log(1 - exp(log_not_away) .* link_chance(against_avoiding, probit)));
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

  // The parties' effects on an item average zero over their members. The last column is for those with no such effect.
  int<lower=0> n_contrasts;
  matrix[n_contrasts ? n_contrasts + 2 : 1, n_contrasts] party_contrasts;
  array[n_rows] int row_party;
  vector[2] party_propensity_sd_prior;

  int<lower=0, upper=1> spells;
  array[spells * n_absences] int absence_spell;    // its item if it follows an absence, and otherwise n_items + 1
  vector[spells * n_items] n_returns;              // how many came back from an absence on each item
  vector[2] spell_propensity_mean_prior;
  real spell_propensity_sd;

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
  matrix[n_items, n_contrasts] contrast_estimate;
  matrix[n_items, n_contrasts] contrast_precision;
  vector[spells * n_items] spell_centre;
  vector[spells * n_items] spell_spread;
  vector[spells * n_items] spell_follows_mean;
  vector[2 * spells] spell_mean_scaling;           // its centre and its spread
  vector[pools_difficulty * n_items] follows_mean;
  vector[3 * pools_difficulty] mean_scaling;       // its centre, its spread, and its slope on the discriminations' sd
  vector[3 * propensity] intercept_scaling;        // its centre, its spread, and its slope on the item propensities' sd
  real rough_item_propensity_sd;
}
transformed data {
  int n_parties = rows(party_contrasts);
  array[n_absences] int absence_group = places(absence_item, row_party[absence_row], n_items);
  array[n_listed] int cell_group = places(cell_item, row_party[cell_row], n_items);
  array[n_rows] int own_party = places(linspaced_int_array(n_rows, 1, n_rows), row_party, n_rows);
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
  matrix[n_items, n_contrasts] contrast_raw;
  array[n_contrasts > 0] real<lower=0> party_propensity_sd;
  vector[spells * n_items] spell_raw;
  vector[spells] spell_mean_raw;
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
  matrix[n_items, n_contrasts] party_contrast;
  for (k in 1 : n_contrasts) {
    party_contrast[ : , k] = pooled_jacobian(col(contrast_raw, k), party_propensity_sd[1], col(contrast_estimate, k),
                                             col(contrast_precision, k));
  }
  {
    matrix[n_items, n_dims + 1] item = unwhiten(absence_raw, absence_centre, absence_axes);
    absence_discrimination = item[ : , 1 : n_dims];
    absence_difficulty = col(item, n_dims + 1);
  }
  real spell_propensity_mean = 0;
  vector[spells * n_items] spell_propensity;
  if (spells) {
    spell_propensity_mean = spell_mean_scaling[1] + spell_mean_scaling[2] * spell_mean_raw[1];
    spell_propensity = spell_centre + spell_follows_mean * spell_mean_raw[1] + spell_spread .* spell_raw;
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
    // The intercept falls as the items differ more. An item makes up for its move as far as the data fix their sum.
    real moved = intercept_scaling[2] * intercept_raw[1]
                 + intercept_scaling[3] * (item_propensity_sd[1] - rough_item_propensity_sd);
    vector[n_items] measured = item_propensity_precision ./ (item_propensity_precision + inv_square(item_propensity_sd[1]));
    item_propensity = item_propensity - measured * moved;
    absence_intercept = intercept_scaling[1] + moved - drift;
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
  if (n_contrasts) {
    party_propensity_sd ~ normal(party_propensity_sd_prior[1], party_propensity_sd_prior[2]);
    to_vector(party_contrast) ~ normal(0, party_propensity_sd[1]);
  }
  if (spells) {
    spell_propensity_mean ~ normal(spell_propensity_mean_prior[1], spell_propensity_mean_prior[2]);
    spell_propensity ~ normal(spell_propensity_mean, spell_propensity_sd);
  }
  #include attendance/prior.stan

  target += binary_log_lik(absent, predictor(ideal_point, absence_discrimination, absence_difficulty,
                                             cell_row, cell_item), probit);
  if (propensity) {
    vector[n_rows] row_hazard = exp(absence_intercept + absence_propensity)[row_person];
    matrix[n_items, n_parties] log_group_hazard = rep_matrix(item_propensity, n_parties);
    if (n_contrasts) {
      log_group_hazard = log_group_hazard + party_contrast * party_contrasts';
    }
    matrix[n_items, n_parties] group_hazard = exp(log_group_hazard);
    target += not_away_log_lik(absent, row_hazard, group_hazard, own_party, cell_row, cell_group);
    vector[n_absences] log_not_away = (-row_hazard)[absence_row] .* to_vector(group_hazard)[absence_group];
    if (spells) {
      vector[n_items + 1] spell_hazard = rep_vector(0, n_items + 1);
      spell_hazard[1 : n_items] = exp(spell_propensity);
      target += -dot_product(n_returns, spell_hazard[1 : n_items]);
      log_not_away = log_not_away - spell_hazard[absence_spell];
    }
    target += either_way_log_lik(log_not_away,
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

// The competing-principals model (Rosas, Shomer and Haptonstahl). A person makes a choice as in the binary
// model, and then turns out to cast it with probability
//   F(turnout[situation] - absence_propensity - item_propensity),
// where the situation is that the choice (1) goes against the party line or (2) agrees with it, that
// (3) there is no line, or that (4) the order is to withhold. An unseen choice is summed out.
// A line taken from the other members' votes says something of the item, and so of the choice, even where nobody is
// loyal. With such lines the choice leans towards the line by `line_pull`, which is then not mistaken for turnout.
functions {
  #include functions/votes.stan

  real principals_log_lik(matrix eta, vector turnout, vector person_away, vector item_away,
                          array[] int cast, vector cast_side, array[] int cast_person, array[] int cast_situation,
                          array[] int silent, array[] int silent_person, array[] int silent_item,
                          vector silent_line, array[] int unwhipped_situation,
                          vector cast_agreement, real line_pull, int probit) {
    int n_whipped = rows(silent_line);
    matrix[rows(item_away), 4] item_turnout = rep_matrix(turnout', rows(item_away)) - rep_matrix(item_away, 4);
    vector[size(cast)] leaning = cast_side .* to_vector(eta)[cast];
    if (rows(cast_agreement)) {
      leaning = leaning + cast_agreement .* rep_vector(line_pull, size(cast));
    }
    real total = sum_log_chance(leaning, probit)
                 + sum_log_chance(to_vector(item_turnout)[cast_situation] - person_away[cast_person], probit);
    vector[size(silent)] away = person_away[silent_person] + item_away[silent_item];
    if (n_whipped > 0) {
      vector[n_whipped] agrees = link_chance(silent_line .* to_vector(eta)[silent[1 : n_whipped]] + line_pull, probit);
      total += sum(log(agrees .* link_chance(away[1 : n_whipped] - turnout[2], probit)
                       + (1 - agrees) .* link_chance(away[1 : n_whipped] - turnout[1], probit)));
    }
    if (n_whipped < size(silent)) {
      total += sum_log_chance(away[n_whipped + 1 : ] - turnout[unwhipped_situation], probit);
    }
    return total;
  }
}
data {
  #include sides/data.stan
  #include attendance/cells.stan
  #include attendance/data.stan
  array[n_cast] int cast_situation;  // a place in a table of items by situations
  int<lower=0> n_whipped;            // the silent cells under a line to vote, which come first
  vector[n_whipped] silent_line;     // +1 yea, -1 nay
  array[n_silent - n_whipped] int<lower=3, upper=4> unwhipped_situation;

  int<lower=0, upper=1> pulled;
  vector[pulled * n_cast] cast_agreement;          // +1 with the line, -1 against it, else 0

  vector[2] line_pull_prior;
  vector[2] turnout_prior;
  vector[2] agreement_prior;         // on turnout[2] - turnout[1]
  int<lower=0, upper=1> agreement_positive;

  vector[4] turnout_centre;
  vector[4] turnout_spread;
  vector[2] line_pull_scaling;       // its spread, and its slope on turnout[2] - turnout[1]
}
parameters {
  #include sides/parameters.stan
  #include attendance/parameters.stan
  vector[4] turnout_raw;
  vector[pulled] line_pull_raw;
}
transformed parameters {
  // These declare ideal_point, discrimination and difficulty; and absence_propensity, item_propensity and drift.
  #include sides/transformed.stan
  #include attendance/transformed.stan
  vector[4] turnout = turnout_centre + turnout_spread .* turnout_raw + drift;
  turnout[2] = turnout[1] + positive_if_jacobian(turnout[2] - turnout[1], turnout_spread[2], agreement_positive);
  real line_pull = line_pull_scaling[1] * sum(line_pull_raw) + line_pull_scaling[2] * (turnout[2] - turnout[1]);
}
model {
  // ideal_point ~ normal(ideal_point_prior[1], ideal_point_prior[2]), with any covariates and dynamics.
  #include sides/priors.stan
  to_vector(unexplained(discrimination, item_terms, item_coefficient))
    ~ normal(discrimination_prior[1], discrimination_prior[2]);
  difficulty ~ normal(difficulty_prior[1], difficulty_prior[2]);
  turnout[{1, 3, 4}] ~ normal(turnout_prior[1], turnout_prior[2]);
  turnout[2] ~ normal(turnout[1] + agreement_prior[1], agreement_prior[2]);
  line_pull ~ normal(line_pull_prior[1], line_pull_prior[2]);
  #include attendance/prior.stan

  target += principals_log_lik(predictor(ideal_point, discrimination, difficulty, cell_row, cell_item),
                               turnout, absence_propensity, item_propensity,
                               cast, cast_side, cast_person, cast_situation,
                               silent, silent_person, silent_item, silent_line, unwhipped_situation,
                               cast_agreement, line_pull, probit);
}

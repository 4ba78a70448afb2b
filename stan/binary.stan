// The binary model: P(yea) = F(discrimination * ideal_point - difficulty).
// Abstentions and absences are ignored.
functions {
  #include functions/votes.stan
}
data {
  #include sides/data.stan
  #include sides/votes.stan
}
parameters {
  #include sides/parameters.stan
}
transformed parameters {
  // Declares ideal_point, discrimination and difficulty.
  #include sides/transformed.stan
}
model {
  // ideal_point ~ normal(ideal_point_prior[1], ideal_point_prior[2]), with any covariates and dynamics.
  #include sides/priors.stan
  to_vector(unexplained(discrimination, item_terms, item_coefficient))
    ~ normal(discrimination_prior[1], discrimination_prior[2]);
  difficulty ~ normal(difficulty_prior[1], difficulty_prior[2]);

  target += binary_log_lik(vote, predictor(ideal_point, discrimination, difficulty, cell_row, cell_item), probit);
}

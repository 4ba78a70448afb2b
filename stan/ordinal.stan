// The ordinal model, for nay < abstain < yea or for ratings:
//   P(response above level k) = F(discrimination * ideal_point - difficulty - cutpoint[k]).
functions {
  #include functions/votes.stan
  #include functions/ordered.stan
}
data {
  #include sides/data.stan
  #include sides/votes.stan
  #include cutpoints/data.stan
}
parameters {
  #include sides/parameters.stan
  #include cutpoints/parameters.stan
}
transformed parameters {
  // These declare ideal_point, discrimination and difficulty; and cutpoint.
  #include sides/transformed.stan
  #include cutpoints/transformed.stan
}
model {
  // ideal_point ~ normal(ideal_point_prior[1], ideal_point_prior[2]), with any covariates and dynamics.
  #include sides/priors.stan
  to_vector(unexplained(discrimination, item_terms, item_coefficient))
    ~ normal(discrimination_prior[1], discrimination_prior[2]);
  difficulty ~ normal(difficulty_prior[1], difficulty_prior[2]);
  #include cutpoints/prior.stan

  target += ordered_log_lik(vote, ideal_point, discrimination, difficulty, cutpoint,
                            cell_row, cell_item, inner_row, inner_item, inner_cut, probit);
}

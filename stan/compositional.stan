// The compositional hierarchical model (Katz). For each district and election, the log-ratios of the shares are
//   y = x * coefficient + election_terms * election_effect + district_terms * district_effect + error.
// All terms arrive standardised, so the priors speak of a change of one sd.
functions {
  #include functions/scaling.stan
  #include functions/multilevel.stan
}
data {
  int<lower=1> n_rows;
  int<lower=1> n_ratios;
  int<lower=1> n_terms;
  int<lower=1> n_elections;
  int<lower=1> n_districts;
  int<lower=0> n_election_terms;
  int<lower=0> n_district_terms;
  matrix[n_rows, n_ratios] y;
  matrix[n_rows, n_terms] x;
  matrix[n_rows, n_election_terms] election_terms;
  matrix[n_rows, n_district_terms] district_terms;
  array[n_rows] int election;
  array[n_rows] int district;
  int<lower=0, upper=1> student_errors;
  int<lower=0, upper=1> student_elections;
  int<lower=0, upper=1> student_districts;

  vector[n_terms * n_ratios] coefficient_prior_mean;
  vector[n_terms * n_ratios] coefficient_prior_sd;
  vector[2] error_sd_prior;          // a half-t's degrees of freedom and scale
  vector[2] election_sd_prior;
  vector[2] district_sd_prior;
  vector[1] correlation_prior;       // LKJ's shape
  vector[2] nu_prior;                // a gamma's shape and rate

  // Rough estimates, which change how fast a fit is and never its posterior.
  int<lower=0> n_varying;            // the election effects in all
  matrix[n_varying, n_varying] election_precision;
  vector[n_varying] election_pull;
  vector[n_terms * n_ratios] coefficient_centre;
  matrix[n_terms * n_ratios, n_terms * n_ratios] coefficient_axes;
  matrix[n_terms * n_ratios, n_varying] coefficient_reaction;
  matrix[n_districts, n_district_terms * n_ratios] district_precision;
  // A sparse matrix that takes residuals to each district's own estimate of its effects.
  vector[n_rows * n_district_terms] averaging_value;
  array[n_rows * n_district_terms] int averaging_column;
  array[n_districts * n_district_terms + 1] int averaging_start;
}
transformed data {
  int n_fixed = n_terms * n_ratios;
  int per_election = n_election_terms * n_ratios;
  int per_district = n_district_terms * n_ratios;
}
parameters {
  vector[n_fixed] coefficient_raw;
  vector[n_varying] election_raw;
  matrix[n_districts, per_district] district_raw;
  vector<lower=0>[n_ratios] error_sd;
  vector<lower=0>[per_election] election_sd;
  vector<lower=0>[per_district] district_sd;
  cholesky_factor_corr[n_ratios] error_factor;
  cholesky_factor_corr[max(1, per_election)] election_factor;
  cholesky_factor_corr[max(1, per_district)] district_factor;
  array[student_errors] real<lower=0> nu;
  array[student_elections] real<lower=0> election_nu;
  array[student_districts] real<lower=0> district_nu;
}
transformed parameters {
  matrix[n_terms, n_ratios] coefficient;
  matrix[n_elections, per_election] election_effect;
  matrix[n_districts, per_district] district_effect;
  real log_likelihood;               // worked out here, since the district effects need the residuals too
  {
    vector[n_fixed] flat = coefficient_centre + coefficient_axes * coefficient_raw;
    if (per_election > 0) {
      vector[n_varying] varying = elections_jacobian(election_raw, election_precision, election_pull,
                                                     election_sd, election_factor);
      flat = flat - coefficient_reaction * varying;
      for (k in 1 : per_election) {
        election_effect[ : , k] = varying[linspaced_int_array(n_elections, k, n_varying - per_election + k)];
      }
    }
    for (c in 1 : n_ratios) {
      coefficient[ : , c] = flat[(c - 1) * n_terms + 1 : c * n_terms];
    }
    matrix[n_rows, n_ratios] residual = y - x * coefficient;
    if (per_election > 0) {
      residual = residual - level_terms(election_terms, election_effect, election, n_ratios);
    }
    if (per_district > 0) {
      matrix[n_districts, per_district] estimate;
      for (c in 1 : n_ratios) {
        vector[n_districts * n_district_terms] own = csr_matrix_times_vector(
          n_districts * n_district_terms, n_rows, averaging_value, averaging_column, averaging_start, col(residual, c));
        for (q in 1 : n_district_terms) {
          estimate[ : , (c - 1) * n_district_terms + q] = own[(q - 1) * n_districts + 1 : q * n_districts];
        }
      }
      district_effect = correlated_jacobian(district_raw, district_sd, district_factor, estimate, district_precision);
      residual = residual - level_terms(district_terms, district_effect, district, n_ratios);
    }
    log_likelihood = rows_log_density(residual, error_sd, error_factor, nu);
  }
}
model {
  to_vector(coefficient) ~ normal(coefficient_prior_mean, coefficient_prior_sd);
  error_sd ~ student_t(error_sd_prior[1], 0, error_sd_prior[2]);
  election_sd ~ student_t(election_sd_prior[1], 0, election_sd_prior[2]);
  district_sd ~ student_t(district_sd_prior[1], 0, district_sd_prior[2]);
  error_factor ~ lkj_corr_cholesky(correlation_prior[1]);
  election_factor ~ lkj_corr_cholesky(correlation_prior[1]);
  district_factor ~ lkj_corr_cholesky(correlation_prior[1]);
  nu ~ gamma(nu_prior[1], nu_prior[2]);
  election_nu ~ gamma(nu_prior[1], nu_prior[2]);
  district_nu ~ gamma(nu_prior[1], nu_prior[2]);

  target += rows_log_density(election_effect, election_sd, election_factor, election_nu);
  target += rows_log_density(district_effect, district_sd, district_factor, district_nu);
  target += log_likelihood;
}

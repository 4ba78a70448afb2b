// The alienation model (Rosas, Shomer and Haptonstahl). A person turns out with probability
//   F(alienation[1] + alienation[2] * ideal_point - alienation[3] * ideal_point^2 - absence_propensity),
// and then votes as in the binary model. In more dimensions the linear terms come first, then each square and product.
//
// Someone who hardly ever votes may stand at either extreme, and no chain can cross from one to the other. So each such
// "two-sided" person's density is summed over their position and its mirror image. It then does not matter at which end
// a chain stays: choosing between the two by `mirror_log_odds`, in each draw, gives exact draws of the model.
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

  /** The coefficients of the same quadratic, once x has moved by `shift`. */
  vector shifted(vector coefficient, array[] real shift) {
    vector[rows(coefficient)] moved = coefficient;
    int k = 1 + size(shift);
    for (d in 1 : size(shift)) {
      moved[1] -= coefficient[1 + d] * shift[d];
      for (e in d : size(shift)) {
        k += 1;
        moved[1] -= (d == e ? 1 : 2) * coefficient[k] * shift[d] * shift[e];
        moved[1 + d] += 2 * coefficient[k] * shift[e];
        moved[1 + e] += (d == e ? 0 : 2) * coefficient[k] * shift[d];
      }
    }
    return moved;
  }

  /** count * log F(eta). Rows with no count are zeroed first, since 0 * log(0) is undefined. */
  vector counted_log_chance(data vector count, vector eta, int probit) {
    return count .* log(link_chance(fmin(count, 1) .* eta, probit));
  }

  /** x reflected through a point. */
  matrix mirrored(matrix x, vector point) {
    return rep_matrix(2 * point', rows(x)) - x;
  }

  /** log F(eta) for a mirror image, which may be so unlikely that F underflows. */
  vector floored_log_chance(vector eta, int probit) {
    return log(link_chance(eta, probit) + 1e-250);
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
  array[(1 - moving) * n_dims] matrix[n_rows, n_terms] person_reaction;  // how ideal points follow alienation_raw
  vector[(1 - moving) * n_rows] shift_weights;

  int<lower=0> n_two_sided;
  array[n_two_sided] int two_sided;
  matrix[n_dims, n_terms] mirror_weights;          // the mirror is near the peak of turnout, and linear in `alienation`
  vector[n_dims] mirror_offset;
  int<lower=0> n_their_rows;
  array[n_their_rows] int their_row;
  array[n_two_sided + 1] int their_first_row;
  int<lower=0> n_their_votes;
  array[n_their_votes] int their_vote_row;
  array[n_their_votes] int their_vote_item;
  vector[n_their_votes] their_vote;
  array[n_two_sided + 1] int their_first_vote;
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
  for (d in 1 : size(person_reaction)) {
    ideal_point[ : , d] = col(ideal_point, d) + person_reaction[d] * alienation_raw;
  }
  vector[n_terms] alienation = alienation_centre + alienation_axes * alienation_raw;
  if (rows(shift_weights)) {
    // Shifting the whole scale changes no probability, but it changes which extreme the prior favours.
    // So take long steps in that direction, along which the sampler would otherwise crawl.
    array[n_dims] real shift;
    for (d in 1 : n_dims) {
      shift[d] = dot_product(shift_weights, col(person_raw, d));
      ideal_point[ : , d] = col(ideal_point, d) + shift[d];
      difficulty = difficulty + col(discrimination, d) * shift[d];
    }
    alienation = shifted(alienation, shift);
  }
  for (k in 1 : n_terms) {
    alienation[k] = positive_if_jacobian(alienation[k], alienation_axes[k, k], alienation_positive[k]);
  }
  vector[n_persons] absence_propensity = rep_vector(0, n_persons);
  if (propensity) {
    absence_propensity = pooled_jacobian(propensity_raw, propensity_sd[1],
                                         quadratic(ideal_point, alienation)[typical_row] - turnout_estimate,
                                         propensity_precision);
  }

  vector[n_dims] mirror = mirror_offset + mirror_weights * alienation;
  vector[n_two_sided] mirror_propensity;
  vector[n_two_sided] mirror_log_odds;
  if (n_two_sided) {
    matrix[n_rows, n_dims] image = mirrored(ideal_point, mirror);
    vector[n_rows] own_turnout = quadratic(ideal_point, alienation);
    vector[n_rows] image_turnout = quadratic(image, alienation);
    // An image's propensity makes up for its other turnout as far as the prior lets it, as in pooled_jacobian.
    vector[n_persons] image_propensity = absence_propensity;
    vector[n_persons] odds = rep_vector(0, n_persons);
    if (propensity) {
      vector[n_persons] follows = propensity_precision
                                  ./ (propensity_precision + rep_vector(inv_square(propensity_sd[1]), n_persons));
      image_propensity = absence_propensity + follows .* (image_turnout - own_turnout)[typical_row];
      odds = 0.5 * (square(absence_propensity) - square(image_propensity)) / square(propensity_sd[1]);
    }
    for (k in 1 : 2) {
      real sign = 2 * k - 3;         // less the person's own log density, plus their image's
      matrix[n_rows, n_dims] place = (2 - k) * ideal_point + (k - 1) * image;
      if (moving) {
        matrix[n_states, n_dims] path = (2 - k) * state + (k - 1) * mirrored(state, mirror);
        odds = odds + sign * path_log_densities(
          from_prior_mean(path, ideal_point_prior[1], person_terms, coefficient, state_person),
          ideal_point_prior[2] * stretch, state_step_sd(given_step_sd, takes_step_sd, step_sd, stretch), persistence,
          stationary, home_state, step_to, step_from, step_home, first_step, step_gap, widening, knot_gap);
      } else {
        matrix[n_rows, n_dims] distance = unexplained(place, person_terms, coefficient) - ideal_point_prior[1];
        odds = odds - 0.5 * sign * (square(distance / ideal_point_prior[2]) * rep_vector(1, n_dims));
      }
      vector[n_their_rows] showing = ((2 - k) * (own_turnout - absence_propensity[row_person])
                                      + (k - 1) * (image_turnout - image_propensity[row_person]))[their_row];
      vector[n_two_sided] record = run_sums(n_their_rows,
                                            times_cast[their_row] .* floored_log_chance(showing, probit)
                                            + times_silent[their_row] .* floored_log_chance(-showing, probit),
                                            their_first_row);
      if (n_their_votes) {
        vector[n_their_votes] eta = listed_predictor(place, discrimination, difficulty, their_vote_row, their_vote_item);
        record = record + run_sums(n_their_votes, floored_log_chance(their_vote .* eta, probit), their_first_vote);
      }
      odds[two_sided] = odds[two_sided] + sign * record;
    }
    mirror_propensity = image_propensity[two_sided];
    mirror_log_odds = odds[two_sided];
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
  target += counted_log_chance(times_cast, turnout, probit) + counted_log_chance(times_silent, -turnout, probit);
  target += binary_log_lik(vote, predictor(ideal_point, discrimination, difficulty, cell_row, cell_item), probit);
  target += log1p_exp(mirror_log_odds);
}

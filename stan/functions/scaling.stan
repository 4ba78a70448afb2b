// The sampler moves "raw" parameters that are nearly independent standard normals. These maps
// turn them into the model's parameters. They change how fast a fit is, never its posterior.

/** Each item's parameters: its rough estimate plus raw steps along the axes of its uncertainty. */
matrix unwhiten(matrix raw, matrix centre, array[] matrix axes) {
  matrix[rows(raw), cols(raw)] value = centre + diag_pre_multiply(col(raw, 1), axes[1]);
  for (k in 2 : cols(raw)) {
    value = value + diag_pre_multiply(col(raw, k), axes[k]);
  }
  return value;
}

/**
 * Effects with prior N(0, sd), each of which the data put near `estimate` with `precision`.
 * Scaling by the resulting posterior avoids a funnel whether the data say much or little.
 */
vector shrunk_jacobian(vector raw, vector sd, vector estimate, vector precision) {
  vector[rows(raw)] spread = inv_sqrt(precision + inv_square(sd));
  jacobian += sum(log(spread));
  return (raw + estimate .* precision .* spread) .* spread;
}

/** The same, for effects that share one sd. stanc would not inline an overload, and the layout would be lost. */
vector pooled_jacobian(vector raw, real sd, vector estimate, vector precision) {
  return shrunk_jacobian(raw, rep_vector(sd, rows(raw)), estimate, precision);
}

/** A value made positive if `wanted`, by a map that leaves it alone when it is many `spread` above zero. */
real positive_if_jacobian(real value, real spread, real wanted) {
  if (wanted == 0) {
    return value;
  }
  jacobian += log_inv_logit(value / spread);
  return spread * log1p_exp(value / spread);
}

// A table of cells is either dense (a row for each ideal point, a column for each item) or
// sparse (one column, with `row` and `item` saying whose cell each is; both are empty when dense).

/** append_col, but keeping the memory layout that makes gradients fast. */
matrix with_column(matrix left, vector right) {
  matrix[rows(left), cols(left) + 1] joined;
  joined[ : , 1 : cols(left)] = left;
  joined[ : , cols(left) + 1] = right;
  return joined;
}

/** slope' x - intercept in each listed cell. */
vector listed_predictor(matrix x, matrix slope, vector intercept, array[] int row, array[] int item) {
  vector[size(row)] eta = col(x, 1)[row] .* col(slope, 1)[item] - intercept[item];
  for (d in 2 : cols(x)) {
    eta = eta + col(x, d)[row] .* col(slope, d)[item];
  }
  return eta;
}

/**
 * slope' x - intercept as a table of cells.
 * Pass the result straight to a function: storing it in a variable costs one more table.
 */
matrix predictor(matrix x, matrix slope, vector intercept, array[] int row, array[] int item) {
  if (size(row) == 0) {
    return with_column(x, rep_vector(-1, rows(x))) * with_column(slope, intercept)';
  }
  return rep_matrix(listed_predictor(x, slope, intercept, row, item), 1);  // to_matrix loses the layout
}

// The persons and the items, as every vote model receives them.
int<lower=1> n_persons;
int<lower=1> n_rows;                 // ideal points: one a person, or one a person and period
int<lower=1> n_states;               // what the prior speaks of: one a person, or more if they move
int<lower=1> n_items;
int<lower=1> n_dims;
array[n_rows] int row_person;
int<lower=0, upper=1> probit;

// Whose each cell is, if the table of cells is sparse: see functions/cells.stan.
int<lower=0> n_listed;
array[n_listed] int cell_row;
array[n_listed] int cell_item;

// A prior is its mean and its standard deviation.
vector[2] ideal_point_prior;
vector[2] discrimination_prior;
vector[2] difficulty_prior;

// Rough estimates: see functions/scaling.stan.
matrix[n_rows, n_dims] person_centre;
matrix[n_rows, n_dims] person_spread;
matrix[n_items, n_dims + 1] item_centre;
array[n_dims + 1] matrix[n_items, n_dims + 1] item_axes;

// Covariates of the ideal points and of the discriminations, standardised. There may be none.
vector[2] coefficient_prior;
int<lower=0> n_person_terms;
matrix[n_persons, n_person_terms] person_terms;
matrix[n_person_terms, n_persons] person_estimator;
matrix[n_person_terms, n_person_terms] person_coefficient_axes;
int<lower=0> n_item_terms;
matrix[n_items, n_item_terms] item_terms;
matrix[n_item_terms, n_items] item_estimator;
matrix[n_item_terms, n_item_terms] item_coefficient_axes;

// Change over time, if `moving`. Each person has a home state and then a step to each further state.
// Ideal points are a sparse matrix times the states: a selection of them, or a spline through them.
int<lower=0, upper=1> moving;
int<lower=0, upper=1> estimates_step;
int<lower=0, upper=1> autoregressive;
int<lower=0, upper=1> stationary;
vector[2] ideal_point_sd_prior;               // a gamma's shape and rate
vector[2] step_sd_prior;
vector[2] persistence_prior;
array[moving * n_persons] int home_state;
array[n_states] int state_person;
array[moving * (n_persons + 1)] int first_step;
array[n_states - n_persons] int step_to;
array[n_states - n_persons] int step_from;
array[n_states - n_persons] int step_home;
vector[n_states - n_persons] step_gap;
vector[moving * n_states] given_step_sd;      // 0 where the estimated one applies
vector[moving * n_states] takes_step_sd;      // 1 where it does
vector[moving * n_states] is_home;
vector[moving * n_states] widening;
real knot_gap;
int<lower=0> n_weights;
vector[n_weights] weight_value;
array[n_weights] int weight_column;
array[moving * (n_rows + 1)] int weight_start;
// For each dimension, a sparse matrix from independent modes of movement to states, and what the data say of each mode.
int<lower=0> n_loadings;
matrix[n_loadings, n_dims] loading_value;
array[n_loadings] int loading_column;
array[moving * (n_states + 1)] int loading_start;
matrix[moving * n_states, n_dims] mode_estimate;
matrix[moving * n_states, n_dims] mode_precision;

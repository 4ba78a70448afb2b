// The persons, the items and the votes cast, as every vote model receives them.
int<lower=1> n_persons;
int<lower=1> n_rows;                 // ideal points: one a person, or one a person and period
int<lower=1> n_items;
int<lower=1> n_dims;
array[n_rows] int row_person;
int<lower=0, upper=1> probit;

// The shape of a table of cells: see functions/cells.stan.
int<lower=1> height;
int<lower=1> width;
int<lower=0> n_listed;
array[n_listed] int cell_row;
array[n_listed] int cell_item;
matrix[height, width] vote;          // +1 yea (or top level), -1 nay (or bottom level), else 0

// A prior is its mean and its standard deviation.
vector[2] ideal_point_prior;
vector[2] discrimination_prior;
vector[2] difficulty_prior;

// Rough estimates: see functions/scaling.stan.
matrix[n_rows, n_dims] person_centre;
matrix[n_rows, n_dims] person_spread;
matrix[n_items, n_dims + 1] item_centre;
array[n_dims + 1] matrix[n_items, n_dims + 1] item_axes;

// The cells with a vote and those without, each by its place in the table of cells and by whose it is.
int<lower=0> n_cast;
array[n_cast] int cast;
array[n_cast] int cast_person;
vector[n_cast] cast_side;            // +1 yea, -1 nay
int<lower=0> n_silent;
array[n_silent] int silent;
array[n_silent] int silent_person;
array[n_silent] int silent_item;

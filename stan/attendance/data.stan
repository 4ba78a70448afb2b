// The cells with a vote and those without, each by its place in the table of cells and by whose it is.
int<lower=0> n_cast;
array[n_cast] int cast;
array[n_cast] int cast_person;
vector[n_cast] cast_side;            // +1 yea, -1 nay
int<lower=0> n_silent;
array[n_silent] int silent;
array[n_silent] int silent_person;
array[n_silent] int silent_item;

// Absence that has nothing to do with ideology: an effect for each person and for each item.
int<lower=0, upper=1> propensity;
vector[2] propensity_sd_prior;
vector[2] item_propensity_sd_prior;

vector[n_persons] propensity_estimate;
vector[n_persons] propensity_precision;
vector[n_items] item_propensity_estimate;
vector[n_items] item_propensity_precision;
vector[n_persons] propensity_drift;
vector[n_items] item_propensity_drift;

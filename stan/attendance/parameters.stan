vector[propensity * n_persons] propensity_raw;
vector[propensity * n_items] item_propensity_raw;
array[propensity] real<lower=0> propensity_sd;
array[propensity] real<lower=0> item_propensity_sd;

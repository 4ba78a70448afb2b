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

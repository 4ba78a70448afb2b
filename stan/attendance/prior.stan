if (propensity) {
  propensity_sd ~ normal(propensity_sd_prior[1], propensity_sd_prior[2]);
  item_propensity_sd ~ normal(item_propensity_sd_prior[1], item_propensity_sd_prior[2]);
  absence_propensity ~ normal(0, propensity_sd[1]);
  item_propensity ~ normal(0, item_propensity_sd[1]);
}

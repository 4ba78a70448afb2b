vector[n_persons] absence_propensity = rep_vector(0, n_persons);
vector[n_items] item_propensity = rep_vector(0, n_items);
// Raising every effect and lowering the model's intercept changes no probability. `drift` takes long
// steps in that direction, along which the sampler would otherwise crawl.
real drift = 0;
if (propensity) {
  absence_propensity = pooled_jacobian(propensity_raw, propensity_sd[1], propensity_estimate, propensity_precision);
  item_propensity = pooled_jacobian(item_propensity_raw, item_propensity_sd[1],
                                    item_propensity_estimate, item_propensity_precision);
  real by_persons = dot_product(propensity_drift, absence_propensity - propensity_estimate);
  real by_items = dot_product(item_propensity_drift, item_propensity - item_propensity_estimate);
  absence_propensity += by_persons;
  item_propensity += by_items;
  drift = by_persons + by_items;
}

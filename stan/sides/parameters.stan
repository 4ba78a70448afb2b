matrix[n_states, n_dims] person_raw;
matrix[n_items, n_dims + 1] item_raw;
matrix[n_person_terms, n_dims] coefficient_raw;
matrix[n_item_terms, n_dims] item_coefficient_raw;
array[stationary] real<lower=0> ideal_point_sd;
array[estimates_step] real<lower=0> step_sd;
array[autoregressive] real<lower=persistence_prior[1], upper=persistence_prior[2]> persistence;

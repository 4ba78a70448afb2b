vector[n_log_gaps] log_gap_raw;
array[per_item] real log_gap_mean;
array[per_item] real<lower=0> log_gap_sd;

// Ordered responses. With two levels there are no gaps, and all of this is empty.
int<lower=0> n_gaps;                 // between cutpoints: the number of levels less two
int<lower=0, upper=1> per_item;      // each item has gaps of its own, partly pooled; else all share one set
int<lower=0> n_inner;                // cells at neither the top level nor the bottom one
array[n_inner] int inner_row;
array[n_inner] int inner_item;
array[n_inner] int inner_cut;
matrix[n_gaps, n_gaps + 1] gaps_to_cutpoints;

vector[2] cutpoint_gap_prior;
vector[2] log_gap_mean_prior;
vector[2] log_gap_sd_prior;

int<lower=0> n_log_gaps;
vector[n_log_gaps] log_gap_estimate;
vector[n_log_gaps] log_gap_precision;

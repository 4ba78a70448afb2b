matrix[n_rows, n_dims] person_raw;
matrix[n_items, n_dims + 1] item_raw;

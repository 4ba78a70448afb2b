matrix[n_rows, n_dims] ideal_point = person_centre + person_spread .* person_raw;
matrix[n_items, n_dims] discrimination;
vector[n_items] difficulty;
{
  matrix[n_items, n_dims + 1] item = unwhiten(item_raw, item_centre, item_axes);
  discrimination = item[ : , 1 : n_dims];
  difficulty = col(item, n_dims + 1);
}

// The votes cast, as a table of cells.
int<lower=1> height;
int<lower=1> width;
matrix[height, width] vote;          // +1 yea (or top level), -1 nay (or bottom level), else 0

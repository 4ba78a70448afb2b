// Everything that the vote models share.
#include functions/links.stan
#include functions/cells.stan
#include functions/scaling.stan
#include functions/person_side.stan

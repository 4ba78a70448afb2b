# One chain of pscl's ideal(): Rscript pscl_chain.R VOTES SEED OUTPUT DIMS BURNIN ITERATIONS
arguments <- commandArgs(trailingOnly = TRUE)
numbers <- suppressWarnings(as.integer(arguments))
suppressMessages(library(pscl))
set.seed(numbers[2])
votes <- rollcall(as.matrix(read.csv(arguments[1], header = FALSE)), yea = 1, nay = 0, missing = -1)
seconds <- system.time(
  fit <- ideal(votes, d = numbers[4], burnin = numbers[5], maxiter = numbers[5] + numbers[6], thin = 5,
               dropList = list(), priors = list(xp = 0, xpv = 1, bp = 0, bpv = 1 / 4))
)[["elapsed"]]
draws <- aperm(fit$x, c(3, 2, 1))
writeBin(c(seconds, as.vector(draws)), arguments[3])

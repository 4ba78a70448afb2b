# One chain of MCMCpack's dynamic model: Rscript mcmcpack_chain.R VOTES SEED OUTPUT BURNIN ITERATIONS STEP_VARIANCE
# The first row of VOTES holds each item's period.
arguments <- commandArgs(trailingOnly = TRUE)
numbers <- suppressWarnings(as.numeric(arguments))
suppressMessages(library(MCMCpack))
table <- as.matrix(read.csv(arguments[1], header = FALSE, na.strings = "-1"))
votes <- table[-1, ]
rownames(votes) <- seq_len(nrow(votes))
start <- scan(file.path(dirname(arguments[1]), "start.csv"), quiet = TRUE)
seconds <- system.time(
  fit <- MCMCdynamicIRT1d(votes, item.time.map = table[1, ], theta.start = start, burnin = numbers[4],
                          mcmc = numbers[5], thin = 5, seed = numbers[2], tau2.start = rep(numbers[6], nrow(votes)),
                          A0 = 1 / 4, B0 = 1 / 4, store.item = FALSE)
)[["elapsed"]]
writeBin(c(seconds, as.vector(t(fit[, grep("^theta", colnames(fit))]))), arguments[3])

# Writes the files beside it, as R saves them. Run `Rscript make.R` in this folder.
members <- c("Ames", "Brun", "Cole")
cast <- matrix(c(1L, 0L, 1L, 0L, 1L, NA), 3, dimnames = list(members, c("a", "b")))
wide <- data.frame(member = members, bloc = factor(c("X", "Y", "X")), a = cast[, 1], b = cast[, 2], row.names = NULL)
long <- data.frame(
  member = rep(members, 2), bill = rep(c("a", "b"), each = 3),
  cast = factor(c("yes", "no", "yes", "no", "yes", NA)), day = rep(as.Date(c("2020-01-31", "2020-07-01")), each = 3)
)
results <- data.frame(ward = c("n", "s"), year = 2020L, valid = c(60, 90), absent = c(40, 10))
seed <- 1
save(wide, seed, file = "wide.rda")
save(wide, long, cast, results, file = "workspace.RData")
saveRDS(cast, "matrix.rds")
saveRDS(unname(cast), "bare_matrix.rds")
saveRDS(as.data.frame(cast), "row_names.rds")
write.table(cast, "write_table.txt")
write.csv(wide, "write_csv.csv")

labelled <- function(x) structure(as.numeric(x), labels = c(Nay = 0, Yea = 1), class = c("haven_labelled", "vctrs_vctr", "double"))
tibble <- list(member = members, a = labelled(cast[, 1]), b = labelled(cast[, 2]))
saveRDS(structure(tibble, class = c("tbl_df", "tbl", "data.frame"), row.names = 1:3), "haven.rds")

rollcall <- function(votes, codes, ...) structure(list(votes = votes, codes = codes, ...), class = "rollcall")
plain <- list(yea = 1, nay = 0, notInLegis = 9, missing = NA)
sessions <- list(first = rollcall(cast, plain), second = rollcall(cast[3:2, ], plain))
save(sessions, file = "sessions.rda")

people <- data.frame(
  state = factor(c("USA", "AL", "AK")), icpsrLegis = c(99910, 101, 102), party = factor(c("R", "D", "R")),
  partyCode = c(200, 100, 200)
)
casts <- matrix(c(1, 1, 2, 3, 2, 7), 3, dimnames = list(c("HEAD (R USA)", "AMES (D AL)", "BRUN (R AK)"), c("Vote 1", "Vote 2")))
saveRDS(rollcall(casts, list(yea = 1, nay = 2, notInLegis = 0, missing = c(3, 7)), legis.data = people), "senate.rds")

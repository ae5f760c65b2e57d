# Writes the files beside it, which only R can make. The rows are those of tests/formulas/plots.py.
i <- 0:47
d <- data.frame(g = paste0("p", i %/% 6), x = (i * 37) %% 23 / 4 + 1)
d$y <- 20 + (i %/% 6 * 5) %% 8 + d$x / 2 + i %% 3 + (i * i * 7) %% 11 / 4

saveRDS(nlme::groupedData(y ~ x | g, d), "grouped.rds")
with_formula <- function(data, unused) structure(data, formula = y ~ x | g)
saveRDS(with_formula(d, stop("never evaluated")), "promise.rds")

arm <- c("a", "b", "c")[i %% 3 + 1]
d$scaled <- scale(d$x)
d$day <- as.Date("2023-03-01") + (i * 11) %% 30
d$moment <- as.POSIXct("2023-03-01", tz = "UTC") + 3600 * i
d$hours <- as.difftime(i, units = "hours")
d$text <- as.character(c(9, 2, 10, NA)[i %% 4 + 1])
d$ordered <- ordered(arm, c("c", "a", "b"))
d$summed <- C(factor(arm), contr.sum)
d$rebased <- C(factor(arm), contr.treatment, base = 2)
d$usual <- C(ordered(arm), contr.treatment(3))
d$named <- C(ordered(arm), treatment)
d$with_na <- addNA(factor(c("a", NA)[i %% 2 + 1]))
d$flag <- c(TRUE, FALSE, NA)[i %% 3 + 1]
d$long <- structure(i * 2^-1074, class = "integer64")
d$curve <- poly(d$x, 2)
d$lists <- as.list(i)
saveRDS(d, "columns.rds")

dir.create("results", showWarnings = FALSE)
writeLines(readLines("data/counts.csv"), "results/de.csv")

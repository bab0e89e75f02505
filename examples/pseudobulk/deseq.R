# Runs once for each row of cell_types.csv, whose column arrives among the parameters.
suppressPackageStartupMessages(library(DESeq2))

cell_type <- pipeline_parameters$cell_type
counts <- read.csv("results/counts.csv", row.names = 1, check.names = FALSE)
samples <- read.csv("results/samples.csv", row.names = 1, stringsAsFactors = TRUE)
samples <- samples[samples$cell_type == cell_type, ]

experiment <- DESeqDataSetFromMatrix(counts[, rownames(samples)], samples, ~condition)
fit <- DESeq(experiment, fitType = "mean", quiet = TRUE)
found <- results(fit, name = "condition_treated_vs_control", alpha = pipeline_parameters$alpha)
summary(found)
plotMA(found, main = cell_type)
table <- cbind(gene = rownames(found), as.data.frame(found))
write.csv(table, sprintf("results/de/%s.csv", cell_type), row.names = FALSE)

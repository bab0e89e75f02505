# Answers the owner's questions about what the kernel holds.

listed <- function(label, items) {
  if (length(items) > 0L) paste0(label, ": ", paste(utils::head(items, 50L), collapse = ", "))
}

# The table of cells or samples in a Seurat object or a (SingleCell)SummarizedExperiment.
annotations <- function(value) {
  if (inherits(value, "Seurat")) value@meta.data else as.data.frame(value@colData, optional = TRUE)
}

is_experiment <- function(value) {
  isS4(value) && (inherits(value, "Seurat") || methods::is(value, "SummarizedExperiment"))
}

experiment_details <- function(value) {
  if (inherits(value, "Seurat")) {
    return(c(
      listed("assays", names(value@assays)), listed("meta.data", names(value@meta.data)),
      listed("reductions", names(value@reductions)), listed("graphs", names(value@graphs))
    ))
  }
  internal <- attr(value, "int_colData")
  c(
    listed("assays", names(value@assays)), listed("colData", names(value@colData)),
    listed("reducedDims", names(internal$reducedDims)), listed("metadata", names(value@metadata))
  )
}

describe_variable <- function(name) {
  if (bindingIsActive(name, globalenv())) {
    return(list(name = name, type = "active binding", preview = "active binding"))
  }
  value <- get(name, envir = globalenv())
  entry <- list(name = name, type = class(value)[[1L]], preview = class(value)[[1L]])
  shape <- attr(value, if (isS4(value)) "Dim" else "dim", exact = TRUE)
  if (is.data.frame(value)) shape <- c(.row_names_info(value, 2L), length(unclass(value)))
  if (is_experiment(value)) {
    shape <- dim(value)
    entry$details <- I(as.character(experiment_details(value)))
  }
  if (is.numeric(shape)) {
    entry$shape <- I(unname(shape))
    entry$tabular <- length(shape) == 2L
  }
  if (!is.function(value)) entry$bytes <- as.numeric(utils::object.size(value))
  if (!is.object(value) && is.vector(value)) {
    entry$preview <- if (is.atomic(value) && length(value) == 1L) {
      if (is.character(value)) value <- strtrim(iconv(value, "", "UTF-8", sub = "byte"), 200L)
      substr(deparse(unname(value), control = NULL)[[1L]], 1L, 200L)
    } else {
      paste(length(value), if (length(value) == 1L) "item" else "items")
    }
  }
  entry
}

describe_variables <- function() {
  names <- ls(globalenv())
  lapply(utils::head(names[!startsWith(names, "_")], 500L), describe_variable)
}

complete_line <- function(line) {
  tools <- asNamespace("utils")
  tools$.assignLinebuffer(line)
  tools$.assignEnd(nchar(line))
  typed <- tools$.guessTokenFromLine()
  tools$.completeToken()
  list(typed = typed, matches = I(utils::head(as.character(tools$.retrieveCompletions()), 500L)))
}

help_text <- function(name) {
  parts <- strsplit(name, ":::?")[[1L]]
  topic <- parts[[length(parts)]]
  page <- do.call(utils::help, list(topic, package = if (length(parts) == 2L) parts[[1L]]))
  if (length(page) > 0L && !exists(name, envir = globalenv(), inherits = FALSE)) {
    rd <- asNamespace("utils")$.getHelpFile(page[[1L]])
    text <- utils::capture.output(tools::Rd2txt(rd, options = list(underline_titles = FALSE)))
  } else if (exists(name, envir = globalenv())) {
    value <- get(name, envir = globalenv())
    text <- utils::capture.output(if (is.function(value)) value else utils::str(value, 1L))
  } else {
    text <- ""
  }
  paste(text, collapse = "\n")
}

table_rows <- function(name, first, count) {
  value <- get(name, envir = globalenv())
  if (is_experiment(value)) value <- annotations(value)
  if (length(dim(value)) != 2L) stop("only data frames and matrices are tables")
  rows <- first + seq_len(max(0L, min(count, nrow(value) - first)))
  part <- value[rows, seq_len(min(ncol(value), 500L)), drop = FALSE]
  if (!is.data.frame(part)) part <- as.data.frame(as.matrix(part))
  fields <- lapply(part, function(column) {
    if (is.double(column) && !is.object(column)) column <- signif(column, 6L)
    substr(paste(column), 1L, 200L)
  })
  labels <- paste(if (is.null(rownames(value))) rows else rownames(value)[rows])
  record <- function(i) I(c(labels[[i]], vapply(fields, `[[`, "", i, USE.NAMES = FALSE)))
  list(
    columns = I(c("", names(part))), rows = lapply(seq_along(rows), record),
    totalRows = nrow(value), totalColumns = ncol(value)
  )
}

answer <- function(payload) {
  text <- as_text(payload)
  parts <- c(strsplit(text, "\n", fixed = TRUE)[[1L]], "")
  # These may hold line ends of their own.
  fields <- strsplit(substring(text, nchar(parts[[1L]]) + 2L, nchar(text)), "\036")[[1L]]
  find_answer <- function() {
    send("B")
    switch(parts[[1L]],
      variables = describe_variables(),
      complete = complete_line(parts[[2L]]),
      help = help_text(parts[[2L]]),
      save = save_state(fields[[1L]], as.numeric(fields[[2L]]), fields[-(1:2)]),
      load = load_state(fields[[1L]]),
      reads = names_needed(fields),
      table = table_rows(parts[[4L]], as.integer(parts[[2L]]), as.integer(parts[[3L]]))
    )
  }
  to_json(tryCatch(
    list(answer = suppressMessages(suppressWarnings(allowInterrupts(find_answer())))),
    error = function(error) list(problem = conditionMessage(error)),
    interrupt = function(condition) list(problem = "the kernel took too long to answer")
  ))
}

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

# object.size looks for repeats among strings, which is slow for a million barcodes, so long texts
# are sampled. Past the budget, the parts of a value are too many to visit from R.
size_of <- function(value, budget = 5000L) {
  measure <- function(x) as.numeric(utils::object.size(x))
  if (!(typeof(value) %in% c("character", "list", "S4", "double", "integer"))) {
    return(measure(value))
  }
  count <- if (typeof(value) == "S4") 0L else length(unclass(value))
  parts <- c(attributes(value), if (is.list(value) && count <= budget) unclass(value))
  if (length(parts) > budget || is.list(value) && count > budget) {
    return(measure(value))
  }
  own <- count * if (typeof(value) == "integer") 4 else 8
  if (is.character(value) && count > 0L) {
    some <- unname(.subset(value, seq.int(1L, count, length.out = min(count, 1000L))))
    own <- measure(some) / length(some) * count
  }
  own + sum(vapply(parts, size_of, 0, budget = budget %/% max(1L, length(parts))))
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
  if (!is.function(value)) entry$bytes <- size_of(value)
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

column_text <- function(column) {
  if (length(dim(column)) == 2L) column <- apply(as.matrix(column), 1L, toString)
  I(substr(iconv(enc2utf8(paste(column)), "UTF-8", "UTF-8", sub = "byte"), 1L, 10000L))
}

# Rows and columns count from 0, and column 0 holds the rows' labels.
table_cells <- function(name, rows, columns) {
  value <- get(name, envir = globalenv())
  if (is_experiment(value)) value <- annotations(value)
  if (length(dim(value)) != 2L) stop("only data frames and matrices are tables")
  size <- list(rows = nrow(value), columns = ncol(value) + 1L)
  if (length(rows) == 0L) {
    names <- if (is.null(colnames(value))) seq_len(ncol(value)) else colnames(value)
    return(c(size, list(names = column_text(c("", names)))))
  }
  rows <- rows + 1L
  if (max(rows) > nrow(value) || any(columns > ncol(value))) {
    return(size)
  }
  others <- columns[columns > 0L]
  cells <- if (is.data.frame(value) || inherits(value, "DataFrame")) {
    lapply(others, function(i) {
      column <- value[[i]]
      if (length(dim(column)) == 2L) column[rows, , drop = FALSE] else column[rows]
    })
  } else {
    part <- as.matrix(value[rows, others, drop = FALSE])
    lapply(seq_along(others), function(i) part[, i])
  }
  if (0L %in% columns) {
    cells <- c(list(if (is.null(rownames(value))) rows else rownames(value)[rows]), cells)
  }
  c(size, list(cells = lapply(cells, column_text)))
}

answer <- function(payload) {
  text <- as_text(payload)
  parts <- c(strsplit(text, "\n", fixed = TRUE)[[1L]], "")
  # These may hold line ends of their own.
  fields <- strsplit(substring(text, nchar(parts[[1L]]) + 2L, nchar(text)), "\036")[[1L]]
  numbers <- function(list) as.integer(strsplit(list, " ", fixed = TRUE)[[1L]])
  find_answer <- function() {
    send("B")
    switch(parts[[1L]],
      variables = describe_variables(),
      complete = complete_line(parts[[2L]]),
      help = help_text(parts[[2L]]),
      save = save_state(fields[[1L]], as.numeric(fields[[2L]]), fields[-(1:2)]),
      load = load_state(fields[[1L]]),
      reads = names_needed(fields),
      table = table_cells(parts[[4L]], numbers(parts[[2L]]), numbers(parts[[3L]]))
    )
  }
  to_json(tryCatch(
    list(answer = suppressMessages(suppressWarnings(allowInterrupts(find_answer())))),
    error = function(error) list(problem = conditionMessage(error)),
    interrupt = function(condition) list(problem = "the kernel took too long to answer")
  ))
}

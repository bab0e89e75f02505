# Which of the user's variables a cell reads and writes, as far as its text shows.

assignment_root <- function(target) {
  while (is.call(target) && length(target) > 1L) target <- target[[2L]]
  if (is.name(target) || is.character(target)) as.character(target)
}

# Adds to usage$reads and usage$writes, in the order of evaluation.
note_usage <- function(node, usage) {
  if (is.name(node)) {
    usage$reads <- c(usage$reads, setdiff(as.character(node), usage$bound))
  }
  if (!is.call(node)) {
    return()
  }
  operator <- if (is.name(node[[1L]])) as.character(node[[1L]]) else ""
  parts <- as.list(node)
  if (operator %in% c("<-", "=", "<<-", "for")) {
    note_usage(node[[3L]], usage)
    if (is.call(node[[2L]])) note_usage(node[[2L]], usage)
    usage$bound <- c(usage$bound, assignment_root(node[[2L]]))
    parts <- parts[-(1:3)]
  } else if (operator == "function") {
    inner <- list2env(list(bound = c(usage$bound, names(node[[2L]]))))
    note_usage(node[[3L]], inner)
    usage$reads <- c(usage$reads, inner$reads)
    parts <- list()
  } else if (operator %in% c("$", "@")) {
    parts <- parts[2L]
  }
  lapply(parts, note_usage, usage)
}

names_used <- function(code, before) {
  usage <- new.env()
  tryCatch(lapply(parse(text = code, keep.source = FALSE), note_usage, usage), condition = identity)
  now <- names(globalenv())
  reads <- intersect(usage$reads, now)
  # What the user's functions read, their caller reads.
  for (name in reads) {
    value <- if (!bindingIsActive(name, globalenv())) get(name, envir = globalenv())
    if (is.function(value)) {
      inner <- setdiff(all.names(body(value)), c(names(formals(value)), usage$bound))
      reads <- union(reads, intersect(inner, now))
    }
  }
  writes <- setdiff(union(intersect(usage$bound, now), setdiff(now, before)), ".Random.seed")
  list(reads = I(as.character(reads)), writes = I(as.character(writes)))
}

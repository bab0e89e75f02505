# Which of the user's variables a cell reads and writes, by its text and by what it has rebound.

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
  } else if (operator == "if") {
    note_branches(node, usage)
    parts <- list()
  } else if (operator == "function") {
    inner <- list2env(list(bound = c(usage$bound, names(node[[2L]]))))
    note_usage(node[[3L]], inner)
    usage$reads <- c(usage$reads, inner$reads)
    parts <- list()
  } else if (operator %in% c("$", "@")) {
    parts <- parts[2L]
  } else if (operator %in% c("get", "get0", "mget") && length(parts) > 1L) {
    named <- Filter(is.character, as.list(parts[[2L]]))
    usage$reads <- c(usage$reads, setdiff(unlist(named), usage$bound))
  }
  lapply(parts, note_usage, usage)
}

note_branches <- function(node, usage) {
  note_usage(node[[2L]], usage)
  before <- usage$bound
  ends <- lapply(list(node[[3L]], if (length(node) > 3L) node[[4L]]), function(branch) {
    usage$bound <- before
    note_usage(branch, usage)
    usage$bound
  })
  # Whether a later use reads the old value shows only once the cell has run.
  usage$bound <- unique(unlist(ends))
  always <- intersect(ends[[1L]], ends[[2L]])
  usage$branches <- c(usage$branches, lapply(ends, setdiff, always))
  usage$maybe_bound <- union(usage$maybe_bound, setdiff(usage$bound, always))
}

global_value <- function(name) {
  if (!bindingIsActive(name, globalenv())) {
    tryCatch(get(name, envir = globalenv()), error = function(e) NULL) # a promise may fail
  }
}

# An address keeps no value alive. Outside the global environment, substitute() gives a
# variable's value, or a promise's code without running it.
addresses <- function(names) {
  copies <- new.env()
  on.exit(rm(list = names(copies), envir = copies))
  sapply(names, simplify = FALSE, function(name) {
    if (!bindingIsActive(name, globalenv())) {
      .Internal(importIntoEnv(copies, name, globalenv(), name))
      .Internal(address(eval(call("substitute", as.name(name), copies))))
    }
  })
}

# What is known before a cell runs: all names, and where the values are that it may replace.
names_before <- function(code, follows) {
  all <- names(globalenv())
  if (!follows) {
    return(list(all = all))
  }
  assigned <- "(?<![[:alnum:]._])[[:alnum:]._]++(?= *(<?<-|=(?!=)|%<>%))"
  words <- regmatches(code, gregexpr(assigned, code, perl = TRUE))
  sets_any <- grepl("\\b(load|source|assign|list2env|data) *\\(", code, perl = TRUE)
  list(all = all, addresses = addresses(if (sets_any) all else intersect(words[[1L]], all)))
}

# The variables that code changes by <<-, or by reference as data.table does.
changed_in <- function(node) {
  if (!is.call(node) || !any(c("<<-", ":=", by_reference) %in% all.names(node))) {
    return(NULL)
  }
  operator <- utils::tail(all.names(node[[1L]]), 1L)
  changes <- length(node) > 1L && isTRUE(operator %in% c("<<-", by_reference)) ||
    identical(operator, "[") && ":=" %in% all.names(node)
  c(if (changes) assignment_root(node[[2L]]), unlist(lapply(as.list(node), changed_in)))
}

by_reference <- c(
  "%<>%", "set", "setDT", "setDF", "setnames", "setkey", "setkeyv", "setorder", "setorderv",
  "setcolorder"
)

names_used <- function(code, before, finished) {
  usage <- new.env()
  statements <- tryCatch(parse(text = code, keep.source = FALSE), condition = function(e) NULL)
  changed <- tryCatch(condition = function(e) NULL, {
    lapply(statements, note_usage, usage)
    unlist(lapply(statements, changed_in))
  })
  now <- names(globalenv())
  reads <- pending <- intersect(c(usage$reads, setdiff(changed, usage$bound)), now)
  # What the user's functions read and change, their caller does.
  while (length(pending) > 0L) {
    value <- global_value(pending[[1L]])
    pending <- pending[-1L]
    if (is.function(value)) {
      inner <- setdiff(all.names(body(value)), c(names(formals(value)), usage$bound, reads))
      pending <- c(pending, intersect(inner, now))
      reads <- union(reads, pending)
      changed <- c(changed, setdiff(changed_in(body(value)), names(formals(value))))
    }
  }
  watched <- intersect(names(before$addresses), now)
  same <- as.logical(Map(identical, before$addresses[watched], addresses(watched)))
  # A new value may lie where the old one did, so one that seems kept counts as read and as written.
  kept <- intersect(if (finished) usage$maybe_bound else usage$bound, watched[same])
  # Equal logical values share an address, so another name must show that their branch was taken.
  for (branch in if (finished) usage$branches) {
    if (any(branch %in% watched[!same])) {
      kept <- Filter(function(name) !name %in% branch || !is.logical(global_value(name)), kept)
    }
  }
  writes <- c(intersect(c(usage$bound, changed), now), watched[!same], setdiff(now, before$all))
  removed <- intersect(usage$reads, setdiff(before$all, now))
  list(
    reads = I(as.character(union(c(reads, removed), kept))),
    writes = I(as.character(setdiff(writes, ".Random.seed")))
  )
}

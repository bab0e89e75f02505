# Saves the kernel's state to a file, and loads it into another kernel.

snapshot_format <- 1L
at_start <- NULL

note_start <- function() {
  at_start <<- list(options = as.list(.Options), environment = Sys.getenv())
}

# The entries of now that differ from before. Those that are gone are NULL.
changes <- function(now, before) {
  names <- union(names(now), names(before))
  names <- names[!vapply(names, function(name) identical(now[[name]], before[[name]]), NA)]
  sapply(names, function(name) now[[name]], simplify = FALSE)
}

# Says why a value would not come back as it is, or returns NULL.
why_unsaveable <- function(value) {
  why <- NULL
  check <- function(reference) {
    # A data.table's pointer to itself is rebuilt on loading.
    if (typeof(reference) %in% c("externalptr", "weakref") && !inherits(value, "data.table")) {
      is_null <- identical(reference, methods::new("externalptr"))
      if (!is_null) why <<- "it holds a connection or a pointer into compiled code"
    }
    NULL
  }
  nowhere <- file(nullfile(), "wb", raw = TRUE)
  on.exit(close(nowhere))
  serialize(value, nowhere, xdr = FALSE, refhook = check)
  why
}

unfaithful <- function(names, why) list(names = I(names), why = why)

is_closed_connection <- function(value) {
  inherits(value, "connection") && inherits(try(isOpen(value), silent = TRUE), "try-error")
}

open_work <- function() {
  attached <- setdiff(search(), c(".GlobalEnv", "Autoloads", "renv:shims", ".conflicts"))
  reasons <- c(
    if (length(grDevices::dev.list()) > 0L) "a graphics device is open",
    if (sink.number() > 0L) "sink() is in use",
    if (!all(startsWith(attached, "package:"))) "attach() is in use"
  )
  lapply(reasons, function(why) unfaithful(character(), why))
}

save_state <- function(path, limit) {
  left <- open_work()
  values <- list()
  for (name in names(globalenv())) {
    active <- bindingIsActive(name, globalenv())
    value <- if (!active) get(name, envir = globalenv())
    why <- if (active) {
      "it is an active binding"
    } else if (!is_closed_connection(value) && !startsWith(name, ".__")) {
      why_unsaveable(value)
    }
    if (is.null(why)) values[name] <- list(value) else left <- c(left, list(unfaithful(name, why)))
  }
  if (utils::object.size(values) > limit) {
    stop("the variables need more than the ", format(limit, big.mark = ","), " bytes of room")
  }
  header <- list(
    format = snapshot_format, wd = getwd(), libraries = .libPaths(), attached = .packages(),
    loaded = loadedNamespaces(), locale = Sys.getlocale("LC_COLLATE"),
    environment = changes(as.list(Sys.getenv()), as.list(at_start$environment))
  )
  state <- list(
    values = values, options = changes(as.list(.Options), at_start$options),
    theme = if (isNamespaceLoaded("ggplot2")) ggplot2::theme_get(), palette = grDevices::palette()
  )
  file <- file(path, "wb", raw = TRUE)
  on.exit(close(file))
  serialize(header, file, xdr = FALSE)
  serialize(state, file, xdr = FALSE)
  functions <- Filter(function(value) typeof(value) == "closure" && !isS4(value), values)
  reads <- unique(unlist(lapply(functions, function(f) all.names(body(f)))))
  last_value <- c(unfaithful(".Last.value", "an earlier cell's result"), implicit = TRUE)
  list(
    saved = sum(grepl("^[^.]", names(values))), reads = I(with_any_name(as.character(reads))),
    unfaithful = c(left, list(last_value))
  )
}

load_state <- function(path) {
  file <- file(path, "rb", raw = TRUE)
  on.exit(close(file))
  header <- unserialize(file)
  if (header$format != snapshot_format) stop("they were saved by another version of omicos")
  setwd(header$wd)
  .libPaths(header$libraries)
  Sys.setlocale("LC_COLLATE", header$locale)
  for (name in names(header$environment)) {
    value <- header$environment[name]
    if (is.null(value[[1L]])) Sys.unsetenv(name) else do.call(Sys.setenv, value)
  }
  for (package in rev(header$attached)) library(package, character.only = TRUE)
  lapply(header$loaded, requireNamespace, quietly = TRUE)
  state <- unserialize(file)
  options(state$options)
  if (!is.null(state$theme)) ggplot2::theme_set(state$theme)
  if (!identical(state$palette, grDevices::palette())) grDevices::palette(state$palette)
  tables <- vapply(state$values, inherits, NA, "data.table")
  state$values[tables] <- lapply(state$values[tables], function(x) data.table::setalloccol(x))
  # This brings .Random.seed too.
  list2env(state$values, globalenv())
  if (any(startsWith(names(globalenv()), ".__"))) methods::cacheMetaData(globalenv())
  TRUE
}

with_any_name <- function(names) {
  looks_up <- c("get", "get0", "mget", "exists", "ls", "eval", "source", "save.image", ".GlobalEnv")
  c(names, if (any(names %in% looks_up)) "<any>")
}

# The names that cells may read before they set them, erring towards more.
names_needed <- function(cells) {
  usage <- new.env()
  for (code in cells) {
    for (statement in tryCatch(parse(text = code, keep.source = FALSE), error = function(e) NULL)) {
      bound <- usage$bound
      note_usage(statement, usage)
      # An assignment inside a condition or a loop may not happen.
      always <- is.call(statement) && deparse(statement[[1L]])[[1L]] %in% c("<-", "=")
      if (!always) usage$bound <- bound
    }
  }
  I(with_any_name(unique(as.character(usage$reads))))
}

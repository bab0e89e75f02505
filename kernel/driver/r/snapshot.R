# Saves the kernel's state to a file, and loads it into another kernel.

snapshot_format <- 3L
at_start <- NULL

note_start <- function() {
  at_start <<- list(
    options = as.list(.Options), environment = Sys.getenv(), attached = attached_packages()
  )
}

# What each attached package puts on the search path, which include.only and exclude narrow.
attached_packages <- function() {
  shown <- function(package) names(as.environment(paste0("package:", package)))
  sapply(.packages(), shown, simplify = FALSE)
}

attach_package <- function(package, shown) {
  if (!package %in% .packages()) {
    namespace <- loadNamespace(package)
    offered <- c(getNamespaceExports(namespace), names(getNamespaceInfo(namespace, "lazydata")))
    hidden <- setdiff(offered, shown)
    library(package, character.only = TRUE, exclude = hidden, attach.required = FALSE)
  }
}

# Whether the packages that R started with are still the last on the search path, and whole.
started_packages_hold <- function() {
  before <- at_start$attached
  now <- utils::tail(attached_packages(), length(before))
  identical(names(now), names(before)) && all(lengths(now) >= lengths(before))
}

# The entries of now that differ from before. Those that are gone are NULL.
changes <- function(now, before) {
  names <- union(names(now), names(before))
  names <- names[!vapply(names, function(name) identical(now[[name]], before[[name]]), NA)]
  sapply(names, function(name) now[[name]], simplify = FALSE)
}

# Applies change to the data.tables in a value, also inside plain lists.
map_tables <- function(value, change) {
  if (inherits(value, "data.table")) {
    return(change(value))
  }
  if (typeof(value) == "list" && !is.object(value)) {
    inner <- vapply(value, is.list, NA)
    value[inner] <- lapply(value[inner], map_tables, change)
  }
  value
}

# The variables, alone or in pairs, that hold one data.table twice: := would change both.
shared_tables <- function(values) {
  holders <- list()
  for (name in names(values)) {
    map_tables(values[[name]], function(table) {
      address <- data.table::address(table)
      holders[[address]] <<- c(holders[[address]], name)
    })
  }
  shared <- unname(Filter(function(names) length(names) > 1L, holders))
  pairs <- unlist(lapply(shared, utils::combn, 2L, unique, simplify = FALSE), recursive = FALSE)
  lapply(unique(pairs), function(names) unfaithful(sort(names), "they are one data.table"))
}

# Calls that change a package's own state, and so must run again.
setting_functions <- c(
  "registerS3method", ".S3method", "update_geom_defaults", "update_stat_defaults", "setHook",
  "assignInNamespace", "register", "registerDoParallel", "registerDoMC", "plan", "setDTthreads",
  "conflict_prefer", "conflicts_prefer", "showtext_auto", "Sys.umask"
)

# The top-level setting calls, and why any of them would not do the same again.
setting_calls <- function(cells) {
  parsed <- lapply(cells, function(code) {
    tryCatch(as.list(parse(text = code, keep.source = FALSE)), error = function(e) NULL)
  })
  found <- list(calls = list(), left = list())
  later <- new.env()
  for (statement in rev(unlist(parsed, recursive = FALSE))) {
    callee <- if (is.call(statement)) utils::tail(all.names(statement[[1L]]), 1L)
    called <- setdiff(all.names(statement), all.vars(statement))
    setting <- intersect(called, setting_functions)
    if (length(setting) > 0L) {
      is_alone <- any(callee %in% c(setting, "invisible", "suppressMessages", "suppressWarnings"))
      if (is_alone && !any(all.vars(statement) %in% later$bound)) {
        found$calls <- c(list(statement), found$calls)
      } else {
        why <- paste0(setting[[1L]], "() made a setting that cannot be made again")
        found$left <- c(found$left, list(unfaithful(character(), why)))
      }
    }
    note_usage(statement, later)
  }
  found
}

# Says why a value would not come back as it is, or returns NULL.
why_unsaveable <- function(value) {
  if (is.character(value) && any(startsWith(value, tempdir()), na.rm = TRUE)) {
    return("it is a path in this R process's temporary folder")
  }
  # A data.table's pointer to itself is rebuilt on loading.
  value <- map_tables(value, function(table) lapply(table, identity))
  why <- NULL
  check <- function(reference) {
    if (typeof(reference) %in% c("externalptr", "weakref")) {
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
    if (!all(startsWith(attached, "package:"))) "attach() is in use",
    if (!started_packages_hold()) "a package that R starts with was detached or moved"
  )
  lapply(reasons, function(why) unfaithful(character(), why))
}

save_state <- function(path, limit, history) {
  settings <- setting_calls(history)
  left <- c(open_work(), settings$left)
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
    format = snapshot_format, wd = getwd(), libraries = .libPaths(), attached = attached_packages(),
    loaded = loadedNamespaces(),
    locale = sapply(c("LC_COLLATE", "LC_CTYPE", "LC_TIME", "LC_MONETARY"), Sys.getlocale),
    environment = changes(as.list(Sys.getenv()), as.list(at_start$environment))
  )
  state <- list(
    values = values, options = changes(as.list(.Options), at_start$options),
    theme = if (isNamespaceLoaded("ggplot2")) ggplot2::theme_get(), palette = grDevices::palette(),
    plot = if (isNamespaceLoaded("ggplot2")) ggplot2::last_plot(), calls = settings$calls,
    eval = if (isNamespaceLoaded("knitr")) knitr::opts_chunk$get("eval")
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
    unfaithful = c(left, shared_tables(values), list(last_value))
  )
}

load_state <- function(path) {
  file <- file(path, "rb", raw = TRUE)
  on.exit(close(file))
  header <- unserialize(file)
  if (header$format != snapshot_format) stop("they were saved by another version of omicos")
  setwd(header$wd)
  .libPaths(header$libraries)
  Map(Sys.setlocale, names(header$locale), header$locale)
  for (name in names(header$environment)) {
    value <- header$environment[name]
    if (is.null(value[[1L]])) Sys.unsetenv(name) else do.call(Sys.setenv, value)
  }
  for (package in rev(names(header$attached))) attach_package(package, header$attached[[package]])
  lapply(header$loaded, requireNamespace, quietly = TRUE)
  state <- unserialize(file)
  options(state$options)
  if (!is.null(state$theme)) ggplot2::theme_set(state$theme)
  if (!identical(state$palette, grDevices::palette())) grDevices::palette(state$palette)
  if (!is.null(state$plot)) ggplot2::set_last_plot(state$plot)
  values <- map_tables(state$values, function(table) data.table::setalloccol(table))
  # This brings .Random.seed too.
  list2env(values, globalenv())
  if (any(startsWith(names(globalenv()), ".__"))) methods::cacheMetaData(globalenv())
  lapply(state$calls, eval, globalenv())
  if (!is.null(state$eval)) knitr::opts_chunk$set(eval = state$eval)
  # Those calls may have drawn random numbers.
  list2env(values[names(values) == ".Random.seed"], globalenv())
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

# Tells the supervisor of each file that a cell is about to use, and of each command.

# The driver's own connections stay quick, and untold.
file <- base::file

# Whether any cell has used a file. Until then it does not matter which cells depend on which.
files_used <- FALSE
software <- character()
telling <- FALSE

# Waits until the supervisor has seen the file as it is. A failure is never the cell's.
tell <- function(letter, paths, others = "") {
  if (telling || !is.character(paths)) {
    return()
  }
  force(others)
  telling <<- TRUE
  on.exit(telling <<- FALSE)
  wanted <- !is.na(paths) & nzchar(paths)
  for (folder in software) wanted <- wanted & (letter == "c" | !startsWith(paths, folder))
  if (!any(wanted)) {
    return()
  }
  files_used <<- TRUE
  tryCatch(suspendInterrupts({
    waits <- !forked()
    if (letter != "c") paths <- path.expand(paths)
    notes <- paste(letter, getwd(), paths, path.expand(others), "", sep = "\037")[wanted]
    if (waits) notes[[length(notes)]] <- paste0(notes[[length(notes)]], "!")
    pipe <- open_descriptor(7L, "wb")
    writeBin(enc2native(notes), pipe, useBytes = TRUE)
    close(pipe)
    if (waits) {
      receipts <- open_descriptor(8L, "rb")
      readBin(receipts, "raw", 1L)
      close(receipts)
    }
  }), error = identity, warning = identity)
}

tell_connection <- function(description, open) {
  mode <- if (is.character(open) && length(open) == 1L) substr(open, 1L, 1L) else ""
  if (mode == "r" && grepl("+", open, fixed = TRUE)) mode <- "u"
  tell(if (mode %in% c("r", "w", "a", "u")) mode else "n", description)
}

tell_copy <- function(from, to) {
  if (is.character(from) && is.character(to)) {
    tell("n", c(from, to, if (length(to) == 1L) file.path(to, basename(from))))
  }
}

# Puts a call before a function's body, so that its arguments, errors and callers stay as they were.
announce <- function(names, teller, ..., home = baseenv()) {
  call <- as.call(c(teller, eval(substitute(alist(...)))))
  for (name in names) {
    changed <- home[[name]]
    body(changed) <- call("{", call, body(changed))
    unlockBinding(name, home)
    assign(name, changed, envir = home)
    lockBinding(name, home)
  }
}

# nolint start: object_usage_linter. The arguments are those of the functions that are changed.
install_file_notes <- function() {
  software <<- paste0(c(R.home(), .libPaths(), "/dev/fd", "/usr/share"), "/")
  announce(c("file", "gzfile", "bzfile", "xzfile"), tell_connection, description, open)
  announce("file.rename", tell, "m", from, to)
  announce("file.copy", tell_copy, from, to)
  announce("file.append", tell_copy, file2, file1)
  announce("system", tell, "c", command)
  announce("system2", tell, "c", paste(c(command, args, stdin, stdout), collapse = " "))
  announce("pipe", tell, "c", description)
  # Compiled readers and graphics devices open files unseen, but first expand or check the name.
  announce(c("path.expand", "normalizePath"), tell, "n", path)
  announce("file.info", tell, "n", if (...length() == 1L && length(..1) == 1L) ..1)
  announce("checkIntFormat", tell, "n", s, home = asNamespace("grDevices"))
}
# nolint end

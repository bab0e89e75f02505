# Evaluates one cell. Messages, warnings and errors are worded as IRkernel words
# them, so that a notebook's outputs do not change with the program that ran it.

# Conditions raised directly by a cell name this call.
evaluate_top_level <- function(expr, envir = globalenv(), enclos = baseenv()) {
  compiler::enableJIT(jit_level)
  on.exit(jit_level <<- compiler::enableJIT(0L))
  withVisible(eval(expr, envir, enclos))
}

show_message <- function(condition) {
  if (sink.number("message") == 2L) {
    write_stderr(paste0(conditionMessage(condition), "\n"))
    tryInvokeRestart("muffleMessage")
  }
}

show_warning <- function(condition) {
  # At 2 and above R turns the warning into an error.
  if (getOption("warn") >= 2L) {
    return()
  }
  if (getOption("warn") >= 0L) {
    call <- conditionCall(condition)
    place <- if (is.null(call)) "" else paste(" in", deparse(call, nlines = 1L))
    write_stderr(sprintf("Warning message%s:\n%s\n", place, dQuote(conditionMessage(condition))))
  }
  tryInvokeRestart("muffleWarning")
}

numbered_lines <- function(reference) {
  file <- attr(reference, "srcfile")
  numbers <- seq(reference[[1L]], min(reference[[3L]], reference[[1L]] + 9L))
  lines <- getSrcLines(file, numbers[[1L]], max(numbers))
  c(sprintf("%s, line %d", file$filename, numbers[[1L]]), sprintf("%5d  %s", numbers, lines))
}

describe_call <- function(call) {
  lines <- deparse(call, nlines = 2L, width.cutoff = 100L)
  text <- strtrim(lines[[1L]], 100L)
  if (!identical(text, lines)) text <- paste(trimws(text), "...")
  reference <- attr(call, "srcref")
  if (is.null(reference)) {
    return(text)
  }
  sprintf("%s  (%s, line %d)", text, attr(reference, "srcfile")$filename, reference[[1L]])
}

# The calls between the cell's own expression and the one that raised the error.
user_calls <- function(calls) {
  names <- vapply(calls, function(call) deparse(call[[1L]], nlines = 1L), "")
  start <- match("evaluate_top_level", names, nomatch = length(calls)) + 3L
  signalling <- c(
    ".handleSimpleError", ".signalSimpleWarning",
    "withRestarts", "withOneRestart", "doWithOneRestart"
  )
  calls <- calls[seq_along(calls) > start & !names %in% signalling]
  calls <- utils::head(calls, -1L)
  if (length(calls) > 30L) c(utils::head(calls, 15L), utils::tail(calls, 15L)) else calls
}

report_error <- function(error, statement, calls) {
  evalue <- as.character(error)
  own_call <- " in (eval\\(expr, envir, enclos\\)|parse\\(text = code[^)]*\\)):"
  steps <- vapply(user_calls(calls), describe_call, "")
  traceback <- c(
    if (!is.null(statement)) numbered_lines(statement),
    sprintf("  %d. %s", seq_along(steps), steps),
    trimws(sub(own_call, ":", evalue), "right")
  )
  tell_of_open_device()
  publish("error", ename = "ERROR", evalue = evalue, traceback = I(traceback))
  list(status = "error", ename = "ERROR", evalue = evalue)
}

remember_value <- function(value) {
  unlockBinding(".Last.value", baseenv())
  assign(".Last.value", value, envir = baseenv())
  lockBinding(".Last.value", baseenv())
}

# Returns how the cell ended, or NULL if it ran to its end.
run_cell <- function(code, count) {
  statement <- NULL
  calls <- list()
  run <- function() {
    send("B")
    on.exit(close_canvas())
    source <- srcfilecopy(sprintf("<cell %s>", count), code)
    expressions <- parse(text = code, srcfile = source)
    for (i in seq_along(expressions)) {
      statement <<- attr(expressions, "srcref")[[i]]
      result <- evaluate_top_level(expressions[[i]])
      remember_value(result$value)
      if (result$visible) show_value(result$value)
      check_canvas()
    }
    NULL
  }
  tryCatch(
    withCallingHandlers(
      allowInterrupts(run()),
      message = show_message, warning = show_warning,
      error = function(error) calls <<- sys.calls()
    ),
    error = function(error) report_error(error, statement, calls),
    omicos_quit = function(condition) list(status = "exited"),
    interrupt = function(condition) {
      lines <- c(if (!is.null(statement)) numbered_lines(statement), "Interrupted")
      publish("error", ename = "Interrupt", evalue = "", traceback = I(lines))
      list(status = "interrupted", ename = "Interrupt")
    }
  )
}

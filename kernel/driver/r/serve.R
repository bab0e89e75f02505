# The request loop, and the few base functions that must behave differently in a kernel.

answerable <- FALSE

replace_in_base <- function(name, replacement) {
  unlockBinding(name, baseenv())
  assign(name, replacement, envir = baseenv())
  lockBinding(name, baseenv())
}

ask_line <- function(prompt = "") {
  cat(prompt)
  if (!answerable || forked()) {
    cat("\n")
    return("")
  }
  send("I", to_json(list(output_type = "input_request", text = prompt)), wait = TRUE)
  terminal <- file("stdin")
  on.exit(close(terminal))
  answer <- readLines(terminal, 1L, warn = FALSE)
  Sys.sleep(0) # raises an interrupt that came while reading
  send("h", wait = TRUE)
  writeLines(answer)
  trimws(paste(answer, collapse = ""))
}

install_replacements <- function() {
  real_quit <- quit
  end_cell <- function(save = "default", status = 0, ...) {
    if (forked()) real_quit("no", status)
    if (status != 0) stop("quit() was called with status ", status, call. = FALSE)
    signalCondition(structure(list(), class = c("omicos_quit", "condition")))
  }
  real_stderr <- stderr
  ordered_stderr <- function() {
    sync_streams()
    real_stderr()
  }
  replace_in_base("quit", end_cell)
  replace_in_base("q", end_cell)
  replace_in_base("readline", ask_line)
  replace_in_base("stderr", ordered_stderr)
}

set_default_options <- function(...) {
  defaults <- list(...)
  options(defaults[!names(defaults) %in% names(.Options)])
}

describe_interpreter <- function() {
  list(
    version = as.character(getRversion()), executable = file.path(R.home("bin"), "Rscript"),
    platform = R.version$platform, isolated = nzchar(Sys.getenv("RENV_PROJECT")),
    libraries = I(.libPaths())
  )
}

as_text <- function(bytes) {
  text <- rawToChar(bytes[bytes != as.raw(0L)])
  Encoding(text) <- "UTF-8"
  text
}

# An interrupt that came too late for the last request must not stop the next.
forget_interrupt <- function() tryCatch(allowInterrupts(Sys.sleep(0)), interrupt = identity)

follows_names <- function() files_used || isatty(stdin())

execute <- function(payload) {
  end <- match(as.raw(10L), payload[seq_len(min(32L, length(payload)))])
  header <- strsplit(rawToChar(payload[seq_len(end - 1L)]), " ", fixed = TRUE)[[1L]]
  answerable <<- header[[2L]] == "1"
  code <- as_text(payload[-seq_len(end)])
  before <- names_before(code, follows_names())
  result <- run_cell(code, header[[1L]])
  if (!follows_names()) {
    return(if (is.null(result)) "{\"status\":\"ok\"}" else to_json(result))
  }
  used <- names_used(code, before, is.null(result))
  to_json(c(if (is.null(result)) list(status = "ok") else result, used))
}

serve <- function() {
  rm(".omicos_serve", envir = globalenv())
  if (Sys.getlocale("LC_CTYPE") == "C") suppressWarnings(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
  if (nzchar(Sys.getenv("OMICOS_COPIER"))) {
    return(serve_copies())
  }
  install_replacements()
  install_plots()
  options(
    keep.source = TRUE, pager = show_help, jupyter.in_kernel = TRUE,
    jupyter.base_display_func = publish_bundle,
    jupyter.clear_output_func = function(wait = TRUE) publish("clear_output", wait = wait)
  )
  set_default_options(jupyter.rich_display = TRUE, crayon.enabled = TRUE)
  # Nobody can be asked to choose a mirror.
  repos <- getOption("repos")
  options(repos = replace(repos, repos == "@CRAN@", "https://cloud.r-project.org"))
  if (Sys.getenv("OMICOS_TRACK") == "files") install_file_notes()
  files_used <<- Sys.getenv("OMICOS_TRACK") == "variables"
  Sys.unsetenv("OMICOS_TRACK")
  note_start()
  send("R", to_json(describe_interpreter()))
  suspendInterrupts(while (!is.null(request <- receive())) {
    forget_interrupt()
    send("D", if (request$kind == "X") {
      execute(request$payload)
    } else {
      answer(request$payload)
    })
  })
  invisible()
}

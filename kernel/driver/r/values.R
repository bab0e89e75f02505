# Shows a visible value: as Jupyter does where the repr package is installed,
# and as printed text elsewhere.

rich_types <- c(
  "text/html", "text/markdown", "text/latex", "application/json", "application/javascript",
  "application/geo+json", "application/vdom.v1+json", "application/vnd.plotly.v1+json",
  "application/vnd.vegalite.v2+json", "application/vnd.vega.v4+json", "application/pdf",
  "image/png", "image/jpeg", "image/svg+xml"
)

has_repr <- local({
  found <- NULL
  function() {
    if (is.null(found)) found <<- requireNamespace("repr", quietly = TRUE)
    found
  }
})

rich_forms <- function(value) {
  data <- list()
  for (mime in setdiff(getOption("jupyter.display_mimetypes", rich_types), "text/plain")) {
    data[[mime]] <- tryCatch(repr::mime2repr[[mime]](value), error = function(error) {
      write_stderr(sprintf("Cannot show this as %s: %s\n", mime, conditionMessage(error)))
      NULL
    })
  }
  data
}

show_value <- function(value) {
  if (sink.number() > 0L || inherits(value, c("help_files_with_topic", "packageIQR"))) {
    return(print(value))
  }
  text <- if (has_repr()) {
    repr::repr_text(value)
  } else {
    paste(utils::capture.output(print(value)), collapse = "\n")
  }
  # A plot prints nothing; it is drawn.
  if (!isTRUE(nzchar(text))) {
    return(invisible())
  }
  data <- if (has_repr() && isTRUE(getOption("jupyter.rich_display"))) rich_forms(value) else list()
  whole_page <- isTRUE(grepl("<html.*>", data[["text/html"]], ignore.case = TRUE))
  data[["text/plain"]] <- text
  publish_bundle(data, if (whole_page) list(`text/html` = list(isolated = TRUE)))
}

# Jupyter shows help in a pager and saves none of it; only a person needs it.
show_help <- function(files, header, title, delete_files) {
  text <- gsub("_\b", "", unlist(lapply(files, readLines)), fixed = TRUE)
  if (delete_files) unlink(files)
  if (isatty(stdin())) publish_bundle(list(`text/plain` = paste(text, collapse = "\n")))
}

# Turns what a cell draws on the default device into figures.
#
# The device writes a PNG for each page. A page is drawn a second time only if
# its size was changed after the device opened, or another format is wanted.

canvas <- NULL

plot_settings <- function() {
  list(
    width = getOption("repr.plot.width", 7), height = getOption("repr.plot.height", 7),
    res = getOption("repr.plot.res", 120), bg = getOption("repr.plot.bg", "white"),
    pointsize = getOption("repr.plot.pointsize", 12)
  )
}

open_file_device <- function(mime, path, settings) {
  switch(mime,
    `image/png` = do.call(grDevices::png, c(path, settings, units = "in", antialias = "gray")),
    `image/jpeg` = do.call(grDevices::jpeg, c(path, settings, units = "in", quality = 90)),
    `image/svg+xml` = grDevices::svg(path, settings$width, settings$height, settings$pointsize),
    `application/pdf` = grDevices::pdf(path, settings$width, settings$height),
    stop("cannot draw plots as ", mime, call. = FALSE)
  )
}

open_canvas <- function(...) {
  if (forked()) {
    return(grDevices::pdf(NULL))
  }
  close_canvas()
  folder <- tempfile("plots", tempdir(check = TRUE))
  dir.create(folder)
  pattern <- file.path(gsub("%", "%%", folder, fixed = TRUE), "%06d.png")
  settings <- plot_settings()
  open_file_device("image/png", pattern, settings)
  grDevices::dev.control(displaylist = "enable")
  canvas <<- list2env(list(
    folder = folder, pattern = pattern, settings = settings,
    device = grDevices::dev.cur(), pages = list(), shown = 0L
  ))
  invisible()
}

canvas_is_open <- function() {
  canvas$device <= length(.Devices) &&
    identical(attr(.Devices[[canvas$device]], "filepath"), canvas$pattern)
}

read_bytes <- function(path) readBin(path, "raw", file.size(path))

redraw <- function(page, mime) {
  path <- tempfile()
  previous <- grDevices::dev.cur()
  open_file_device(mime, path, page$settings)
  on.exit({
    if (previous > 1L) grDevices::dev.set(previous)
    unlink(path)
  })
  tryCatch(grDevices::replayPlot(page$recording), finally = grDevices::dev.off())
  if (mime == "image/svg+xml") rawToChar(read_bytes(path)) else read_bytes(path)
}

# Measuring text or building a grob opens a page and draws nothing.
# Its PNG's palette is then the background alone.
is_blank <- function(path) {
  palette <- readBin(path, "raw", 44L)[-(1:33)]
  background <- grDevices::col2rgb(canvas$settings$bg, alpha = TRUE)
  colour <- if (background[[4L]] == 0L) c(0L, 0L, 0L) else background[1:3]
  identical(palette, c(as.raw(c(0L, 0L, 0L, 3L)), charToRaw("PLTE"), as.raw(colour)))
}

show_page <- function(number, path) {
  page <- if (number <= length(canvas$pages)) canvas$pages[[number]]
  # A page that began and ended within one call was never recorded whole.
  if (isTRUE(page$unfinished)) page <- NULL
  recorded <- !is.null(page)
  settings <- if (recorded) page$settings else canvas$settings
  title <- if (recorded && has_repr()) repr::repr_text(page$recording) else "plot without title"
  data <- list(`text/plain` = title)
  metadata <- list()
  per_inch <- settings$res / getOption("jupyter.plot_scale", 2)
  wanted <- if (recorded) getOption("jupyter.plot_mimetypes", "image/png") else "image/png"
  for (mime in setdiff(wanted, "text/plain")) {
    as_drawn <- mime == "image/png" && identical(settings, canvas$settings)
    data[[mime]] <- if (as_drawn) read_bytes(path) else redraw(page, mime)
    metadata[[mime]] <- list(width = settings$width * per_inch, height = settings$height * per_inch)
    if (mime == "image/svg+xml") metadata[[mime]]$isolated <- TRUE
  }
  publish_bundle(data, metadata)
  send_snapshot(page, data)
}

record_page <- function(number, unfinished) {
  recording <- grDevices::recordPlot()
  before <- if (number <= length(canvas$pages)) canvas$pages[[number]]
  if (length(recording[[1L]]) != length(before$recording[[1L]])) {
    canvas$pages[[number]] <- list(recording = recording, settings = plot_settings())
  }
  if (length(recording[[1L]]) > 0L) canvas$pages[[number]]$unfinished <- unfinished
}

# Records the page in progress and shows the finished ones.
check_canvas <- function(unfinished = FALSE) {
  if (is.null(canvas) || forked()) {
    return(invisible())
  }
  files <- list.files(canvas$folder, full.names = TRUE)
  finished <- length(files)
  if (canvas_is_open() && finished > 0L) {
    if (grDevices::dev.cur() == canvas$device) record_page(finished, unfinished)
    finished <- finished - 1L
  }
  while (canvas$shown < finished) {
    number <- canvas$shown <- canvas$shown + 1L
    if (!is_blank(files[[number]])) show_page(number, files[[number]])
    canvas$pages[number] <- list(NULL)
  }
}

close_canvas <- function() {
  if (is.null(canvas)) {
    return(invisible())
  }
  on.exit({
    unlink(canvas$folder, recursive = TRUE)
    canvas <<- NULL
  })
  if (canvas_is_open()) {
    current <- grDevices::dev.cur()
    grDevices::dev.set(canvas$device)
    check_canvas()
    grDevices::dev.off()
    if (current != canvas$device) grDevices::dev.set(current)
  }
  check_canvas()
}

# A cell that fails between png() and dev.off() leaves that device to take the next cells' plots.
tell_of_open_device <- function() {
  if (grDevices::dev.cur() > 1L) {
    device <- names(grDevices::dev.cur())
    write_stderr(sprintf("Plots go to the %s device until you call dev.off().\n", device))
  }
}

install_plots <- function() {
  # Xlib needs a display, which a login node has not got or soon loses.
  if (identical(getOption("bitmapType"), "Xlib") && capabilities("cairo")) {
    options(bitmapType = "cairo")
  }
  options(device = open_canvas)
  for (hook in c("plot.new", "grid.newpage")) {
    setHook(paste0("before.", hook), check_canvas)
    setHook(hook, function() check_canvas(unfinished = TRUE))
  }
}

# The PDF and SVG copies of plots: a kernel sends each page's display list, and a helper replays it.

# A layer of more marks than this becomes an image of this resolution.
most_marks <- 20000L
raster_dpi <- 300
largest_snapshot <- 256 * 2^20
rasterized <- FALSE

# The packages whose methods grid calls while it draws.
grob_packages <- function() {
  if (!isNamespaceLoaded("grid")) {
    return(character())
  }
  methods <- as.list(asNamespace("grid")[[".__S3MethodsTable__."]])
  homes <- lapply(Filter(is.function, methods), function(method) topenv(environment(method)))
  unique(vapply(Filter(isNamespace, homes), environmentName, ""))
}

send_snapshot <- function(page, bundle) {
  mimes <- intersect(c("image/png", "image/jpeg", "image/svg+xml"), names(bundle))
  wanted <- Sys.getenv("OMICOS_FIGURE_COPIES", if (isatty(stdin())) "1" else "0") != "0"
  if (!wanted || length(mimes) == 0L) {
    return(invisible())
  }
  image <- bundle[[mimes[[1L]]]]
  if (is.character(image)) image <- charToRaw(image)
  snapshot <- tryCatch(
    {
      if (is.null(page)) stop("the page began and ended within one call", call. = FALSE)
      whole <- c(page, list(libraries = .libPaths(), packages = grob_packages()))
      bytes <- suppressWarnings(serialize(whole, NULL, xdr = FALSE))
      if (length(bytes) > largest_snapshot) stop("the plot holds over 256 MiB", call. = FALSE)
      bytes
    },
    error = function(e) serialize(conditionMessage(e), NULL)
  )
  send("K", c(charToRaw(paste0(length(image), "\n")), image, snapshot))
}

# Returns what draw() puts on a clear page of that many inches. Base R reads no PNG, but a plain
# TIFF is its header and then its pixels.
as_image <- function(inches, draw) {
  size <- pmax(1L, as.integer(round(inches * raster_dpi)))
  path <- tempfile()
  previous <- grDevices::dev.cur()
  grDevices::tiff(
    path, size[[1L]], size[[2L]],
    pointsize = graphics::par("ps"), bg = "transparent", res = raster_dpi, type = "cairo"
  )
  on.exit({
    grDevices::dev.set(previous)
    unlink(path)
  })
  tryCatch(draw(), finally = grDevices::dev.off())
  rasterized <<- TRUE
  rgba <- matrix(read_bytes(path)[8L + seq_len(4L * prod(size))], 4L)
  partial <- which(rgba[4L, ] != as.raw(0L) & rgba[4L, ] != as.raw(255L))
  shares <- as.integer(rgba[1:3, partial]) / rep(as.integer(rgba[4L, partial]), each = 3L)
  # Cairo's colours come multiplied by their alpha, and a raster's must not be.
  if (all(shares <= 1)) rgba[1:3, partial] <- as.raw(round(255 * shares))
  pixels <- readBin(c(rgba), "integer", prod(size), endian = "little")
  structure(pixels, dim = rev(size), class = "nativeRaster")
}

# The margin is for marks that reach over the edge of the viewport.
draw_dense_grob <- function(grob, draw) {
  here <- grid::current.viewport()
  inches <- c(
    grid::convertWidth(grid::unit(1, "npc"), "in", TRUE),
    grid::convertHeight(grid::unit(1, "npc"), "in", TRUE)
  )
  padded <- inches + 0.4
  style <- grid::get.gpar()
  image <- as_image(padded, function() {
    grid::pushViewport(grid::viewport(
      width = inches[[1L]], height = inches[[2L]], default.units = "in",
      xscale = here$xscale, yscale = here$yscale, gp = style
    ))
    draw(grob, FALSE)
  })
  grid::grid.raster(image, width = padded[[1L]], height = padded[[2L]], default.units = "in")
}

rasterize_dense_grobs <- function() {
  grid <- asNamespace("grid")
  lapply(paste0("drawDetails.", c("points", "rect", "segments")), function(name) {
    draw <- grid[[name]]
    unlockBinding(name, grid)
    grid[[name]] <- function(x, recording) {
      dense <- max(length(x[["x"]]), length(x[["x0"]])) > most_marks
      if (dense && grid::current.rotation() == 0) draw_dense_grob(x, draw) else draw(x, recording)
    }
  })
}

# call is an entry of the display list: plot.xy's routine and its arguments.
draw_dense_points <- function(call) {
  frame <- graphics::par("xlog", "ylog", "usr", "cex")
  image <- as_image(graphics::par("pin"), function() {
    graphics::par(mar = rep(0, 4L))
    graphics::plot.new()
    graphics::par(frame)
    do.call(.External.graphics, call)
  })
  x <- graphics::grconvertX(0:1, "npc")
  y <- graphics::grconvertY(0:1, "npc")
  graphics::rasterImage(image, x[[1L]], y[[1L]], x[[2L]], y[[2L]])
}

with_dense_points_as_images <- function(recording) {
  for (i in seq_along(recording[[1L]])) {
    call <- as.list(recording[[1L]][[i]][[2L]])
    points <- inherits(call[[1L]], "NativeSymbolInfo") && call[[1L]]$name == "C_plotXY"
    if (points && call[[3L]] != "n" && length(call[[2L]]$x) > most_marks) {
      call[[1L]] <- asNamespace("graphics")$C_plotXY
      grDevices::pdf(NULL)
      grDevices::dev.control("enable")
      grDevices::recordGraphics(
        if (names(grDevices::dev.cur()) != "pdf") draw_dense_points(call),
        list(call = call), environment(draw_dense_points)
      )
      recording[[1L]][[i]] <- rev(as.list(grDevices::recordPlot()[[1L]]))[[1L]]
      grDevices::dev.off()
    }
  }
  recording
}

# Sends the copies, and returns a note on them.
draw_copies <- function(snapshot) {
  page <- unserialize(snapshot)
  if (is.character(page)) {
    return(paste("no PDF or SVG copy:", page))
  }
  .libPaths(page$libraries)
  lapply(page$packages, requireNamespace, quietly = TRUE)
  rasterized <<- FALSE
  recording <- with_dense_points_as_images(page$recording)
  path <- tempfile()
  on.exit(unlink(path))
  # Unlike pdf(), these embed their fonts.
  devices <- list(p = grDevices::cairo_pdf, s = grDevices::svg)
  for (kind in names(devices)) {
    do.call(devices[[kind]], c(path, page$settings[c("width", "height", "pointsize", "bg")]))
    tryCatch(grDevices::replayPlot(recording), finally = grDevices::graphics.off())
    send(kind, read_bytes(path))
  }
  if (rasterized) sprintf("dense layers are images of %d dpi in the copies", raster_dpi) else ""
}

serve_copies <- function() {
  rasterize_dense_grobs()
  send("R")
  while (!is.null(request <- receive())) {
    send("D", tryCatch(draw_copies(request$payload), error = function(e) {
      sprintf("a copy could not be drawn (%s); save it with cairo_pdf()", conditionMessage(e))
    }))
  }
}

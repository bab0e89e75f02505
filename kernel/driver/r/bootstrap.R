# Reads the driver's files from the first frame and runs them, apart from the
# user's workspace.
local({
  if (getRversion() < "4.0.0") {
    stop("omicos needs R 4.0 or newer, and this is ", getRversion(), call. = FALSE)
  }
  driver <- new.env(parent = .BaseNamespaceEnv)
  # Compiling the driver would cost more than it ever saves; cells get the user's level.
  driver$jit_level <- compiler::enableJIT(0L)
  requests <- file("/dev/fd/3", "rb", raw = TRUE)
  readBin(requests, "raw", 1L)
  size <- readBin(requests, "integer", endian = "big")
  parts <- readBin(readBin(requests, "raw", size), "character", 200L)
  for (text in parts[c(FALSE, TRUE)]) {
    eval(parse(text = text, keep.source = FALSE), driver)
  }
  close(requests)
  assign(".omicos_serve", driver$serve, envir = globalenv())
})
# Called from the top level, so that the user's code sees a short call stack.
.omicos_serve()

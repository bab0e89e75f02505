# Frames to and from the supervisor.
#
# Each use opens its descriptor afresh. The user's closeAllConnections() then
# cannot cut the channel, and R's 128 connections are all theirs.

owner_pid <- Sys.getpid()

forked <- function() Sys.getpid() != owner_pid

open_descriptor <- function(number, mode) {
  file(paste0("/dev/fd/", number), mode, raw = TRUE, encoding = "native.enc")
}

send <- function(kind, json = "", wait = FALSE) {
  if (forked()) {
    return(invisible())
  }
  payload <- if (is.raw(json)) json else charToRaw(json)
  size <- writeBin(length(payload), raw(), endian = "big")
  suspendInterrupts({
    frames <- open_descriptor(4L, "wb")
    writeBin(c(charToRaw(kind), size, payload), frames)
    close(frames)
    if (wait) {
      acks <- open_descriptor(5L, "rb")
      readBin(acks, "raw", 1L)
      close(acks)
    }
  })
  invisible()
}

# Returns NULL once the owner has no more requests.
receive <- function() {
  requests <- open_descriptor(3L, "rb")
  on.exit(close(requests))
  kind <- readBin(requests, "raw", 1L)
  if (length(kind) == 0L || kind == charToRaw("T")) {
    return(NULL)
  }
  size <- readBin(requests, "integer", endian = "big")
  list(kind = rawToChar(kind), payload = readBin(requests, "raw", size))
}

publish <- function(output_type, ...) {
  send("O", to_json(list(output_type = output_type, ...)), wait = TRUE)
}

empty_object <- structure(list(), names = character())

publish_bundle <- function(data, metadata = NULL) {
  if (length(metadata) == 0L) metadata <- empty_object
  publish("display_data", data = data, metadata = metadata)
  invisible(TRUE)
}

# Waits until the supervisor has taken all text so far, which orders the two streams.
sync_streams <- function() send("S", wait = TRUE)

write_stderr <- function(text) {
  cat(text, file = stderr())
  sync_streams()
}

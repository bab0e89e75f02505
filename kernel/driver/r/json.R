# A JSON writer, since base R has none. Vectors of length one are scalars, named
# lists are objects, and raw vectors are base64.

json_strings <- function(text) {
  text <- enc2utf8(text)
  for (pair in list(c("\\", "\\\\"), c("\"", "\\\""), c("\n", "\\n"))) {
    text <- gsub(pair[[1L]], pair[[2L]], text, fixed = TRUE, useBytes = TRUE)
  }
  if (any(grepl("[\001-\037]", text, perl = TRUE, useBytes = TRUE))) {
    for (code in 1:31) {
      text <- gsub(intToUtf8(code), sprintf("\\u%04x", code), text, fixed = TRUE, useBytes = TRUE)
    }
  }
  paste0("\"", text, "\"", recycle0 = TRUE)
}

base64 <- function(bytes) {
  padding <- -length(bytes) %% 3L
  triples <- matrix(c(as.integer(bytes), integer(padding)), nrow = 3L)
  words <- triples[1L, ] * 65536L + triples[2L, ] * 256L + triples[3L, ]
  sextets <- rbind(words %/% 262144L, words %/% 4096L %% 64L, words %/% 64L %% 64L, words %% 64L)
  alphabet <- charToRaw(paste(c(LETTERS, letters, 0:9, "+", "/"), collapse = ""))
  encoded <- alphabet[sextets + 1L]
  encoded[length(encoded) + 1L - seq_len(padding)] <- charToRaw("=")
  rawToChar(encoded)
}

json_scalars <- function(values) {
  text <- if (is.logical(values)) {
    ifelse(values, "true", "false")
  } else if (is.numeric(values)) {
    ifelse(is.finite(values), sprintf("%.15g", as.double(values)), "null")
  } else {
    json_strings(as.character(values))
  }
  text[is.na(values)] <- "null"
  text
}

to_json <- function(value) {
  if (is.null(value)) {
    return("null")
  }
  if (is.raw(value)) {
    return(paste0("\"", base64(value), "\""))
  }
  if (is.list(value)) {
    items <- vapply(value, to_json, "", USE.NAMES = FALSE)
    if (!is.null(names(value))) {
      members <- paste0(json_strings(names(value)), ":", items, collapse = ",", recycle0 = TRUE)
      return(paste0("{", members, "}"))
    }
  } else {
    items <- json_scalars(value)
    if (length(items) == 1L && !inherits(value, "AsIs")) {
      return(items)
    }
  }
  paste0("[", paste(items, collapse = ","), "]")
}

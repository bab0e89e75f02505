package params

// Quote is text as a literal of a language that takes parameters.
func Quote(language, text string) string { return syntaxes[language].quote(text) }

// IsName reports whether name can be a variable in such a language.
func IsName(language, name string) bool { return name != "" && syntaxes[language].name(name) == name }

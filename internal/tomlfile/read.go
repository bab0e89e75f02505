package tomlfile

// Read decodes a file's TOML or JSON into a struct with JSON names, and locates any mistake.
func Read(path string, data []byte, into any) error {
	data = Clean(data)
	if IsJSON(data) {
		return Locate(path, data, Decode(data, into))
	}
	return Locate(path, data, DecodeTOML(data, into))
}

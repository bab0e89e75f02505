package kernel

// LookPath finds a program on a caller's PATH, which need not be the host's.
func LookPath(env []string, program string) (string, error) {
	return parseEnviron(env).lookPath(program)
}

package kernel

// Shell is the language of a kernel that runs one command. Its Spec's Command gets the code
// of the only Execute as a last argument. It answers no questions.
const Shell Language = "shell"

// Environment lists the packages that such an interpreter would find now, without starting it.
func (i Info) Environment() Environment { return readEnvironment(i) }

package kernel

// PublicEnv is Env without omicos's own secrets, for a program that may store it, as Slurm does.
func (l Launcher) PublicEnv() []string { return l.withoutSecrets(parseEnviron(l.Env)).list() }

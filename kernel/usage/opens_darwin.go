package usage

// opens takes every mentioned file as read, since macOS does not tell of reads.
type opens struct{}

func (*opens) watch(e *entry) { e.opened = e.before.Inode != 0 }
func (*opens) collect()       {}
func (*opens) forget()        {}

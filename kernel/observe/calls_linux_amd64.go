package observe

import (
	"maps"

	"golang.org/x/sys/unix"
)

const auditArch = unix.AUDIT_ARCH_X86_64

// withOlderCalls adds those that take no folder, which only this architecture still has.
func withOlderCalls(calls map[int32][]operand) map[int32][]operand {
	asked, written, replaced := []operand{{none, 0, asks}}, []operand{{none, 0, writes}}, []operand{{none, 0, replaces}}
	maps.Copy(calls, map[int32][]operand{
		unix.SYS_OPEN: {{none, 0, opens}}, unix.SYS_STAT: asked, unix.SYS_LSTAT: asked, unix.SYS_ACCESS: asked, unix.SYS_READLINK: asked,
		unix.SYS_CREAT: replaced, unix.SYS_MKDIR: written, unix.SYS_RMDIR: written, unix.SYS_UNLINK: replaced,
		unix.SYS_SYMLINK: {{none, 1, writes}}, unix.SYS_LINK: {{none, 0, reads}, {none, 1, replaces}},
		unix.SYS_RENAME: {{none, 0, writes}, {none, 1, receives}},
	})
	return calls
}

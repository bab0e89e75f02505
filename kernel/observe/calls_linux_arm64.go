package observe

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

func withOlderCalls(calls map[int32][]operand) map[int32][]operand { return calls }

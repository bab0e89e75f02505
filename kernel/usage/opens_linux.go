package usage

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// opens tells whether the first thing that happens to a mentioned file is a read. inotify does not say by whom.
type opens struct {
	// fd is zero until it is needed.
	fd      int
	watched map[int32][]*entry
}

// spare hands an inotify instance on from one span or watcher to the next. A user has few, and closing one is slow.
var spare = make(chan int, 1)

// watch takes a file that cannot be watched as read.
func (o *opens) watch(e *entry) {
	if e.before.Inode == 0 {
		return
	}
	if o.fd <= 0 {
		select {
		case o.fd = <-spare:
		default:
			o.fd, _ = unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
		}
		o.watched = map[int32][]*entry{}
	}
	id, err := unix.InotifyAddWatch(o.fd, e.path, unix.IN_ACCESS|unix.IN_CLOSE_NOWRITE|unix.IN_MODIFY|unix.IN_ONESHOT)
	if e.opened = err != nil; err == nil {
		o.watched[int32(id)] = append(o.watched[int32(id)], e)
	}
}

func (o *opens) collect() {
	var events [256 * unix.SizeofInotifyEvent]byte
	for len(o.watched) > 0 {
		size, err := unix.Read(o.fd, events[:])
		if err != nil {
			return
		}
		// A file's events carry no name, so all have one size.
		for rest := events[:size]; len(rest) > 0; rest = rest[unix.SizeofInotifyEvent:] {
			id, mask := int32(binary.NativeEndian.Uint32(rest)), binary.NativeEndian.Uint32(rest[4:])
			for _, e := range o.watched[id] {
				e.opened = mask&(unix.IN_ACCESS|unix.IN_CLOSE_NOWRITE) != 0 && !e.replaced
			}
			delete(o.watched, id)
		}
	}
}

func (o *opens) forget() {
	for id := range o.watched {
		_, _ = unix.InotifyRmWatch(o.fd, uint32(id))
	}
	if o.fd > 0 {
		select {
		case spare <- o.fd:
		default:
			_ = unix.Close(o.fd)
		}
	}
	*o = opens{}
}

package doctor

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"omicos/internal/human"
	"omicos/internal/project"
	"omicos/space"
)

const (
	lowSpace  = 500_000_000
	lockWait  = 3 * time.Second
	elsewhere = "keep this project's state on another disk with --state-dir DIR"
)

// fileSystems names Linux's magic numbers for the kinds that clusters use.
var fileSystems = map[int64]string{
	0xef53: "ext4", 0x58465342: "XFS", 0x9123683e: "Btrfs", 0x2fc12fc1: "ZFS", 0x01021994: "tmpfs", 0x794c7630: "overlay",
	0x6969: "NFS", 0x0bd00bd0: "Lustre", 0x47504653: "GPFS", 0x19830326: "BeeGFS", 0x00c36400: "Ceph", 0x65735546: "FUSE",
}

// storage examines the folder that holds the ledger, or would.
func storage(p project.Project) Finding {
	folder := p.Private()
	var stat unix.Statfs_t
	for unix.Statfs(folder, &stat) != nil && folder != "/" {
		folder = filepath.Dir(folder)
	}
	free := int64(stat.Bavail) * int64(stat.Bsize) //nolint:unconvert // the types differ between systems
	finding := fine("file system", fmt.Sprintf("%s free at %s", human.Bytes(free), folder))
	if kind := fileSystems[int64(stat.Type)]; kind != "" { //nolint:unconvert // as above
		finding.Value = kind + ", " + finding.Value
	}
	switch err := tryLedger(folder); {
	case err != nil:
		finding = finding.but("a ledger cannot be kept here: "+err.Error(), elsewhere).blocking()
	case free < lowSpace:
		finding = finding.but("that is little room for outputs", "free some space (omicos prune may help), or "+elsewhere)
	}
	return finding
}

func (o Options) kept() Finding {
	parts := space.Measure(o.Project, o.Config.Kernels.Checkpoints).Project
	var each []string
	for _, part := range parts {
		each = append(each, part.Name+" "+human.Bytes(part.Bytes))
	}
	if each == nil {
		return fine("private folder", "empty")
	}
	return fine("private folder", human.Bytes(parts.Total().Bytes)+": "+strings.Join(each, ", "))
}

// tryLedger does to a scratch file what the ledger and the lease need.
func tryLedger(folder string) error {
	file, err := os.CreateTemp(folder, ".omicos-doctor-")
	if err != nil {
		return fmt.Errorf("it cannot be written to (%w)", errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(file.Name()) }()
	tried := make(chan error, 1)
	go func() {
		defer func() { _ = file.Close() }()
		tried <- tryFile(file)
	}()
	select {
	case err := <-tried:
		return err
	case <-time.After(lockWait):
		return errors.New("locking a file does not return")
	}
}

func tryFile(file *os.File) error {
	if _, err := file.WriteString("probe"); err != nil {
		return fmt.Errorf("it cannot be written to (%w)", errors.Unwrap(err))
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return fmt.Errorf("files cannot be locked (%w)", err)
	}
	mapped, err := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return fmt.Errorf("files cannot be mapped (%w)", err)
	}
	if err := os.Link(file.Name(), file.Name()+".link"); err != nil {
		return fmt.Errorf("files cannot be linked (%w)", errors.Unwrap(err))
	}
	return errors.Join(unix.Munmap(mapped), os.Remove(file.Name()+".link"))
}

package environment

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"omicos/internal/download"
	"omicos/internal/filehash"
	"omicos/internal/op"
	"omicos/internal/safepath"
)

// BaseInput installs a base Python, and runs it.
type BaseInput struct {
	OperationID string     `json:"operationId"`
	Spec        Descriptor `json:"spec"`
}

func (s *Service) installBase(call op.Call, in BaseInput) (Receipt, error) {
	first := Receipt{OperationID: in.OperationID, Title: in.Spec.Title, State: Downloading, Spec: new(in.Spec.public())}
	return s.begin(bases(), first, in, in.Spec.check, func(ctx context.Context, j *job) error {
		ctx, cancel := context.WithTimeoutCause(ctx, deadline, errors.New("it did not end within 30 minutes"))
		defer cancel()
		archive, err := os.OpenFile(j.path(stagingFolder, "python.tar.gz"), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		defer func() { _ = archive.Close() }()
		if err := j.fetch(ctx, call.Caller, in.Spec, archive); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		if err := j.enter(Extracting); err != nil {
			return err
		}
		if err := extract(ctx, io.NewSectionReader(archive, 0, j.Downloaded), j.folder, archiveBounds()); err != nil {
			return err
		}
		if err := j.enter(Verifying); err != nil {
			return err
		}
		return j.verifyBase(ctx, newWorkshop(j.path(stagingFolder), []string{"PATH=/usr/bin:/bin", "HOME=" + j.path(stagingFolder)}, j.log))
	})
}

func (d Descriptor) open(ctx context.Context, caller *op.Caller) (io.ReadCloser, error) {
	if d.ArchiveFile != "" {
		if _, err := filehash.StampOf(d.ArchiveFile); err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", d.ArchiveFile, err)
		}
		return os.Open(d.ArchiveFile)
	}
	client, err := download.NewClient(caller.Env, caller.Settings.Data.CABundle)
	if err != nil {
		return nil, err
	}
	body, err := client.Get(ctx, download.Request{URL: d.URL, Origins: d.AllowedOrigins})
	if err != nil { // what follows a semicolon is advice for imports
		reason, _, _ := strings.Cut(err.Error(), "; ")
		return nil, fmt.Errorf("%s; check the descriptor's url and allowedOrigins, or fetch the archive elsewhere and give it with --archive", reason)
	}
	return body, nil
}

// fetch copies even a local archive, so that what is unpacked is what was hashed.
func (j *job) fetch(ctx context.Context, caller *op.Caller, from Descriptor, into io.Writer) error {
	source, err := from.open(ctx, caller)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	sum, most := sha256.New(), cmp.Or(j.Spec.Bytes, MaxArchiveBytes)
	for err == nil && j.Downloaded <= most {
		var copied int64
		copied, err = io.CopyN(io.MultiWriter(into, sum), source, 256<<10)
		if j.Downloaded += copied; time.Since(j.UpdatedAt) > time.Second/2 {
			err = cmp.Or(err, j.save(), context.Cause(ctx))
		}
	}
	switch got := hex.EncodeToString(sum.Sum(nil)); {
	case j.Downloaded > most:
		return fmt.Errorf("the archive is longer than %d bytes; nothing was unpacked", most)
	case !errors.Is(err, io.EOF):
		return err
	case j.Downloaded < j.Spec.Bytes:
		return fmt.Errorf("the archive has %d bytes, not %d; nothing was unpacked", j.Downloaded, most)
	case got != j.Spec.SHA256:
		return fmt.Errorf("the archive's SHA-256 is %s, not %s; nothing was unpacked", got, j.Spec.SHA256)
	}
	return nil
}

func (j *job) verifyBase(ctx context.Context, shop workshop) error {
	python := j.path(j.Spec.Entrypoint)
	if _, err := os.Stat(python); err != nil {
		return fmt.Errorf("the archive has no %s", j.Spec.Entrypoint)
	}
	unpacked, err := j.takeInventory(ctx)
	if err != nil {
		return err
	}
	probe, err := shop.probe(ctx, python, "ssl", "sqlite3", "zlib", "venv", "ensurepip")
	if err != nil {
		return err
	}
	j.Probe = &probe
	if err := errors.Join(j.Spec.matches(probe, j.tree()), unpacked.Check(ctx)); err != nil {
		return err
	}
	shop.compile(ctx, python, j.path(archiveRoot, "lib"))
	j.Interpreter, j.PythonVersion = python, probe.Version
	_, err = j.takeInventory(ctx)
	return err
}

func (d Descriptor) matches(probe Probe, folder string) error {
	folder, _ = filepath.EvalSymlinks(folder)
	_, ownProgram := safepath.Within(folder, probe.Executable)
	_, ownPrefix := safepath.Within(folder, probe.Prefix)
	switch {
	case probe.Version != d.Version || probe.Platform != d.Platform || probe.Arch != d.Arch:
		return fmt.Errorf("the interpreter is %s for %s %s, not %s for %s %s", probe.Version, probe.Platform, probe.Arch, d.Version, d.Platform, d.Arch)
	case !ownProgram || !ownPrefix:
		return fmt.Errorf("the interpreter is not relocatable: it runs %s from %s", probe.Executable, probe.Prefix)
	case len(probe.Missing) > 0:
		return fmt.Errorf("the interpreter cannot import %s", strings.Join(probe.Missing, ", "))
	}
	return nil
}

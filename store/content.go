package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"omicos/internal/atomicfile"
	"omicos/internal/jsonx"
	"omicos/internal/op"
)

const (
	blobsBucket = "blobs"
	// FilesFolder holds the files that are named by their hash.
	FilesFolder = "files"
)

// Hash is the SHA-256 of data, in hexadecimal.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// PutBlob keeps a small value in the ledger, once however many records refer to it, and returns its hash.
func (tx Tx) PutBlob(value any) (string, error) {
	data, err := jsonx.Canonical(value)
	if err != nil {
		return "", err
	}
	hash := Hash(data)
	if tx.stored(blobsBucket, []byte(hash)) != nil {
		return hash, nil
	}
	return hash, tx.put(blobsBucket, []byte(hash), data)
}

// GetBlob decodes the value with that hash.
func (tx Tx) GetBlob(hash string, into any) error {
	data := tx.get(blobsBucket, []byte(hash))
	if Hash(data) != hash {
		return op.Errorf(op.Damaged, "the stored value %.12s is missing or changed; run omicos check", hash)
	}
	return jsonx.Unmarshal(data, into)
}

// PutFile keeps data as a file named by its hash and extension, and returns its path.
func (s *Store) PutFile(data []byte, extension string) (path, hash string, err error) {
	hash = Hash(data)
	path = s.Path(FilesFolder, hash+extension)
	// The new time keeps a pruning from removing the file before it is cited.
	if os.Chtimes(path, time.Now(), time.Now()) == nil && checkFile(path) == nil {
		return path, hash, nil
	}
	if err := s.MakeFolder(FilesFolder); err != nil {
		return "", "", err
	}
	return path, hash, atomicfile.WriteBytes(path, data, 0o600)
}

// MakeFolder creates a folder in the store's own, but never that one: the project may be gone.
func (s *Store) MakeFolder(name string) error {
	err := os.Mkdir(s.Path(name), 0o700)
	if err == nil {
		atomicfile.SyncDir(s.Path())
	} else if os.IsExist(err) {
		return nil
	}
	return err
}

// HasFile reports whether the file of that name is there. Check verifies its content.
func (s *Store) HasFile(path string) bool {
	_, err := os.Stat(s.Path(FilesFolder, filepath.Base(path)))
	return err == nil
}

func checkFile(path string) error {
	data, err := os.ReadFile(path)
	if err == nil && !strings.HasPrefix(filepath.Base(path), Hash(data)) {
		return fmt.Errorf("%s does not match its hash", path)
	}
	return err
}

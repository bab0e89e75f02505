package environment

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"omicos/internal/download"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/tomlfile"
	"omicos/record"
)

const (
	descriptorSchema = "omicos.python-runtime/1"
	// MaxArchiveBytes bounds a base Python's archive.
	MaxArchiveBytes = 512 << 20
)

// Descriptor says exactly which base Python to install.
type Descriptor struct {
	Schema         string   `json:"schema"`
	Title          string   `json:"title"`
	Version        string   `json:"version"`
	Platform       string   `json:"platform"`
	Arch           string   `json:"arch"`
	URL            string   `json:"url,omitempty"`
	AllowedOrigins []string `json:"allowedOrigins,omitempty"`
	SHA256         string   `json:"sha256"`
	// Bytes is zero only in a built-in pin, whose release record gives no size.
	Bytes      int64  `json:"bytes,omitzero"`
	Entrypoint string `json:"entrypoint"`
	License    struct {
		ID  string `json:"id"`
		URL string `json:"url"`
	} `json:"license"`
	ArchiveFile string `json:"archiveFile,omitempty"`
}

// Builtin is the pin for this machine. The hashes are from the download metadata in uv 0.14.0.
func Builtin() Descriptor {
	const version, release = "3.12.16", "20261215"
	build := map[string][2]string{
		"linux/amd64":  {"x86_64-unknown-linux-gnu", "482ab7e324d42b0701f9ae88a8a86e9591b84a9a89d69e91d760796474609aad"},
		"linux/arm64":  {"aarch64-unknown-linux-gnu", "377068f63325422b75679c9c1b3f9a73d5630ea545b289cfe4bc6b969dfd1c20"},
		"darwin/amd64": {"x86_64-apple-darwin", "c6383b7e07bfda82bde259e716b1a66b57e794601bc883c4a60a14d5685fa995"},
		"darwin/arm64": {"aarch64-apple-darwin", "608715a9847420a9928bdf8d2fb8138b85fdd688880a5f957c25513160597255"},
	}[runtime.GOOS+"/"+runtime.GOARCH]
	pin := Descriptor{
		Schema: descriptorSchema, Title: "CPython " + version, Version: version, Platform: runtime.GOOS, Arch: archName(runtime.GOARCH),
		URL: "https://github.com/astral-sh/python-build-standalone/releases/download/" + release +
			"/cpython-" + version + "%2B" + release + "-" + build[0] + "-install_only_stripped.tar.gz",
		AllowedOrigins: []string{"https://github.com", "https://release-assets.githubusercontent.com"},
		SHA256:         build[1], Entrypoint: "python/bin/python3.12",
	}
	pin.License.ID, pin.License.URL = "PSF-2.0", "https://docs.python.org/3/license.html"
	return pin
}

// LoadDescriptor reads the owner's TOML or JSON file, or without one takes the built-in pin. archive, if set, is a local copy to install from.
func LoadDescriptor(file, archive string) (d Descriptor, err error) {
	if file == "" {
		d = Builtin()
	} else if data, err := os.ReadFile(file); err != nil {
		return d, err
	} else if err := tomlfile.Read(file, data, &d); err != nil {
		return d, err
	}
	if archive != "" {
		if d.ArchiveFile, err = filepath.Abs(archive); err != nil {
			return d, err
		}
	}
	d.SHA256 = strings.ToLower(d.SHA256)
	return d, d.check()
}

// public is the descriptor as it may be kept and shown: without a signed link's query.
func (d Descriptor) public() Descriptor {
	if link, err := download.Parse(d.URL); err == nil {
		d.URL = download.Public(link)
	}
	return d
}

func (d Descriptor) check() error {
	here := Builtin()
	var major, minor, patch uint
	_, _ = fmt.Sscanf(d.Version, "%d.%d.%d", &major, &minor, &patch)
	for _, rule := range []struct {
		holds bool
		says  string
	}{
		{d.Schema == descriptorSchema, "schema must be " + descriptorSchema},
		{record.CheckText("title", d.Title, 1, maxTitle) == nil, "title must have 1 to 200 characters"},
		{d.Version == fmt.Sprintf("%d.%d.%d", major, minor, patch) && atLeast(d.Version, 3, 9), "version must be exact, such as 3.12.4, and 3.9 or newer"},
		{d.Platform == here.Platform && d.Arch == here.Arch, "platform and arch must be this machine's: " + here.Platform + " and " + here.Arch},
		{isSHA256(d.SHA256), "sha256 must be 64 hexadecimal digits"},
		{d.Bytes > 0 && d.Bytes <= MaxArchiveBytes || d.Bytes == 0 && d.SHA256 == here.SHA256, "bytes must be the archive's size, at most 512 MiB"},
		{checkPath(d.Entrypoint) == nil && d.Entrypoint != archiveRoot, "entrypoint must be a path under python/"},
		{d.License.ID != "" && d.License.URL != "", "license must have an id and a url"},
		{d.ArchiveFile == "" || filepath.IsAbs(d.ArchiveFile), "archiveFile must be an absolute path"},
	} {
		if !rule.holds {
			return op.Errorf(op.Invalid, "the descriptor's %s", rule.says)
		}
	}
	if d.URL == "" && d.ArchiveFile != "" {
		return nil
	}
	link, err := download.Parse(d.URL)
	if err == nil {
		_, err = download.Origins(link, d.AllowedOrigins)
	}
	if err != nil {
		return op.Errorf(op.Invalid, "the descriptor's url or allowedOrigins: %v", err)
	}
	return nil
}

func isSHA256(text string) bool {
	return len(text) == 64 && strings.Trim(text, "0123456789abcdef") == ""
}

// Facts are all that the owner approves, as labels and values.
func (d Descriptor) Facts() [][2]string {
	size := "≤ " + human.Bytes(MaxArchiveBytes)
	if d.Bytes > 0 {
		size = human.Thousands(int(d.Bytes)) + " B"
	}
	facts := [][2]string{{"Python", d.Title + " (" + d.Version + ", " + d.Platform + " " + d.Arch + ")"}}
	if d.ArchiveFile != "" {
		facts = append(facts, [2]string{"Archive", d.ArchiveFile})
	} else {
		facts = append(facts, [2]string{"URL", d.public().URL}, [2]string{"Origins", strings.Join(d.AllowedOrigins, " ")})
	}
	return append(facts, [][2]string{{"Size", size}, {"SHA-256", d.SHA256}, {"Interpreter", d.Entrypoint}, {"Licence", d.License.ID + " " + d.License.URL}}...)
}

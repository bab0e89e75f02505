package environment

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/internal/safepath"
	"omicos/internal/web"
)

const (
	pypi          = "https://pypi.org/simple"
	maxWheels     = 2000
	maxWheelBytes = 20 << 30
)

// source is where packages come from: a folder of wheels, or else an index.
type source struct {
	// name is for people, so without a password.
	name, index, wheels string
}

func (s *Service) sourceFor(call op.Call, wheels string) (source, error) {
	if wheels != "" {
		folder, err := filepath.EvalSymlinks(filepath.Join(s.host.Project.Root, wheels))
		if _, inside := safepath.Within(s.host.Project.Root, folder); err != nil || !inside || !filepath.IsLocal(wheels) {
			return source{}, op.Errorf(op.Invalid, "the wheels must be in a folder of the project, and %s is none", wheels)
		}
		_, err = listWheels(folder)
		return source{name: wheels, wheels: folder}, err
	}
	index := cmp.Or(call.Settings.Environments.Index, pypi)
	link, err := url.Parse(index)
	if err != nil || !web.Private(link) || link.RawQuery != "" {
		return source{}, op.Errorf(op.Invalid, "index, under [environments] in your settings, must be an https:// URL without a query; put a token before the host, as in https://TOKEN@HOST")
	}
	return source{name: link.Scheme + "://" + link.Host + link.Path, index: index}, nil
}

func listWheels(folder string) (names []string, _ error) {
	entries, err := os.ReadDir(folder)
	if len(entries) > maxWheels {
		return nil, op.Errorf(op.Invalid, "%s has more than %s entries", folder, human.Thousands(maxWheels))
	}
	var size int64
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".whl" || entry.Name()[0] == '.' {
			continue
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() {
			return nil, op.Errorf(op.Invalid, "%s in %s is not a regular file", entry.Name(), folder)
		}
		if size += info.Size(); size > maxWheelBytes {
			return nil, op.Errorf(op.Invalid, "the wheels in %s are larger than 20 GiB", folder)
		}
		names = append(names, entry.Name())
	}
	return names, err
}

// explain adds the ways round an index that does not answer, as on most clusters' nodes.
func (s source) explain(err error) error {
	if err == nil || s.index == "" || !slices.ContainsFunc([]string{"connection broken", "Failed to fetch", "error sending request"}, func(sign string) bool {
		return strings.Contains(err.Error(), sign)
	}) {
		return err
	}
	return fmt.Errorf("%w\n%s cannot be reached; set HTTPS_PROXY, name your site's mirror as index under [environments] in your settings, or give --wheels DIR", err, s.name)
}

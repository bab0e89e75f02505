package testenv

import (
	"archive/zip"
	"fmt"
	"io"
	"strings"
)

// Wheel writes a small Python package into the folder wheels of the project.
func Wheel(p *Project, name, version, metadata string) {
	var data strings.Builder
	archive, info := zip.NewWriter(&data), name+"-"+version+".dist-info/"
	for path, text := range map[string]string{
		name + ".py":      "answer = 42\n",
		info + "METADATA": fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n%s", name, version, metadata),
		info + "WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		info + "RECORD":   fmt.Sprintf("%s.py,,\n%[2]sMETADATA,,\n%[2]sWHEEL,,\n%[2]sRECORD,,\n", name, info),
	} {
		file, _ := archive.Create(path)
		_, _ = io.WriteString(file, text)
	}
	_ = archive.Close()
	p.Write("wheels/"+name+"-"+version+"-py3-none-any.whl", data.String())
}

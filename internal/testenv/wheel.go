package testenv

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
)

// Wheel writes a small Python package into the folder wheels of the project.
func Wheel(p *Project, name, version, metadata string) {
	p.Write("wheels/"+name+"-"+version+"-py3-none-any.whl", string(WheelBytes(name, version, metadata)))
}

// WheelBytes is such a package. It is the same each time, so that an index can state its hash.
func WheelBytes(name, version, metadata string) []byte {
	var data bytes.Buffer
	archive, info := zip.NewWriter(&data), name+"-"+version+".dist-info/"
	for _, member := range [][2]string{
		{name + ".py", "answer = 42\n"},
		{info + "METADATA", fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n%s", name, version, metadata)},
		{info + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"},
		{info + "RECORD", fmt.Sprintf("%s.py,,\n%[2]sMETADATA,,\n%[2]sWHEEL,,\n%[2]sRECORD,,\n", name, info)},
	} {
		file, _ := archive.Create(member[0])
		_, _ = io.WriteString(file, member[1])
	}
	_ = archive.Close()
	return data.Bytes()
}

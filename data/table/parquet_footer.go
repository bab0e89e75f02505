package table

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"

	"omicos/internal/human"
)

// The library takes as much memory as a Parquet file asks for, and running out of it is no
// panic that could be recovered. So whatever it is about to read is weighed first.

// mostDecoded limits what a footer, the pages in use by one walk, or some cells may take in memory.
const mostDecoded = 1_000_000_000

// tooLarge is a limit that a whole file may meet too.
type tooLarge string

func (what tooLarge) Error() string {
	return fmt.Sprintf("%s would take more than %s of memory, which is the limit; if the file is not damaged, load it in Python or R", string(what), human.Bytes(mostDecoded))
}

// parquetError words a failure as damage, unless it is only a limit. It hides an end of file, which a reader would take for success.
func parquetError(err error) error {
	if _, isLimit := errors.AsType[tooLarge](err); isLimit {
		return err
	}
	return explained("Parquet", errors.New(err.Error()))
}

// mostNesting is far more than Parquet's own structures, or any schema, have.
const mostNesting = 100

func checkFooter(file *io.SectionReader) error {
	size := int64(binary.LittleEndian.Uint32(ending(file, file.Size(), 8)))
	if size > file.Size()-8 {
		return errors.New("its footer is larger than the file")
	} else if size > mostDecoded/4 {
		return tooLarge("its footer")
	}
	footer := ending(file, file.Size()-8, size)
	if _, err := weighThrift(footer); err != nil {
		return err
	}
	var outline struct {
		Schema []struct {
			Children int32 `thrift:"5,optional"`
		} `thrift:"2,optional"`
		Groups []struct {
			Rows int64 `thrift:"3,optional"`
		} `thrift:"4,optional"`
	}
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(footer)).Decode(&outline); err != nil {
		return err
	} else if len(outline.Schema)*len(outline.Groups) > mostDecoded/64 {
		return tooLarge("its footer")
	}
	var open []int32 // how many children each ancestor has left
	for _, element := range outline.Schema {
		if last := len(open) - 1; last >= 0 {
			open[last]--
		}
		if open = append(open, element.Children); len(open) > mostNesting {
			return errors.New("its columns are nested impossibly deep")
		}
		for len(open) > 0 && open[len(open)-1] <= 0 {
			open = open[:len(open)-1]
		}
	}
	return nil
}

// weighThrift passes over the structure that data begins with, and gives its length. It fails unless that is safe to decode.
func weighThrift(data []byte) (length int, err error) {
	scale := thriftScale{in: new(thrift.CompactProtocol).NewReaderFromBytes(data)}
	err = scale.pass(thrift.STRUCT, 0)
	return scale.in.BytesRead(), err
}

type thriftScale struct {
	in     thrift.Reader
	weight int
}

func (s *thriftScale) pass(kind thrift.Type, depth int) (err error) {
	if depth > mostNesting {
		return errors.New("its description is nested impossibly deep")
	}
	switch kind {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = s.in.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = s.in.ReadInt64()
	case thrift.DOUBLE:
		_, err = s.in.ReadFloat64()
	case thrift.BINARY:
		_, err = s.in.ReadBytes()
	case thrift.LIST:
		err = s.passList(depth)
	case thrift.STRUCT:
		for err == nil {
			var field thrift.Field
			if field, err = s.in.ReadField(); field.Type == thrift.STOP {
				break
			} else if field.Type != thrift.TRUE && field.Type != thrift.FALSE { // whose type is their value
				err = cmp.Or(err, s.pass(field.Type, depth+1))
			}
		}
	default:
		err = fmt.Errorf("its description has the unknown type %d", kind)
	}
	return err
}

func (s *thriftScale) passList(depth int) error {
	const chunkDepth, chunkWeight, otherWeight = 3, 1 << 10, 64
	list, err := s.in.ReadList()
	weight := otherWeight
	if list.Type == thrift.STRUCT && depth <= chunkDepth { // columns, row groups and their chunks
		weight = chunkWeight
	}
	for i := int32(0); i < list.Size && err == nil; i++ {
		if s.weight += weight; s.weight > mostDecoded {
			return tooLarge("its footer")
		}
		err = s.pass(list.Type, depth+1)
	}
	return err
}

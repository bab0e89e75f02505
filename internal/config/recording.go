package config

import "fmt"

// Recording is how the files that code uses are found.
type Recording string

// The values of record_files. The first is the default.
const (
	RecordInterpreter Recording = "interpreter"
	RecordSystemCalls Recording = "system-calls"
	RecordNothing     Recording = "off"
)

// UnmarshalText refuses any other.
func (r *Recording) UnmarshalText(text []byte) error {
	if *r = Recording(text); *r != RecordInterpreter && *r != RecordSystemCalls && *r != RecordNothing {
		return fmt.Errorf("record_files is %q, %q or %q", RecordInterpreter, RecordSystemCalls, RecordNothing)
	}
	return nil
}

package cloud

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"omicos/internal/jsonx"
	"omicos/internal/op"
)

// Cents is an amount of renminbi.
type Cents int64

func (c Cents) String() string { return fmt.Sprintf("¥%.2f", float64(c)/100) }

// Yuan is an amount that the store gives in yuan. A null one is zero.
type Yuan float64

// Cents rounds the amount.
func (y Yuan) Cents() Cents { return Cents(math.Round(float64(y) * 100)) }

// ID is a name that the store gives as text or as a number.
type ID string

// UnmarshalJSON implements json.Unmarshaler.
func (id *ID) UnmarshalJSON(data []byte) error {
	if _, err := strconv.ParseUint(string(data), 10, 64); err == nil {
		*id = ID(data)
		return nil
	}
	return jsonx.Unmarshal(data, (*string)(id))
}

// Flag is true or false, which the store also writes as 1 or 0.
type Flag bool

// UnmarshalJSON implements json.Unmarshaler.
func (f *Flag) UnmarshalJSON(data []byte) error {
	if *f = string(data) == "1"; len(data) == 1 && (*f || data[0] == '0') {
		return nil
	}
	return jsonx.Unmarshal(data, (*bool)(f))
}

// Moment is a time of the store's. One without a zone is taken as UTC.
type Moment struct{ time.Time }

// UnmarshalJSON implements json.Unmarshaler.
func (m *Moment) UnmarshalJSON(data []byte) (err error) {
	var text string
	if m.Time, err = (time.Time{}), jsonx.Unmarshal(data, &text); err == nil && text == "" {
		return nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
		// Parse takes some offsets that cannot be written again.
		if m.Time, err = time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			_, err = m.MarshalJSON()
			return err
		}
	}
	return fmt.Errorf("%.40s is not a date", data)
}

// Day is the date in the user's time zone.
func (m Moment) Day() string { return m.Local().Format(time.DateOnly) }

const (
	longestID   = 200
	longestCode = 80
)

// checkName keeps a name from changing the address that it goes into.
func checkName[T ~string](what string, name T, longest int) error {
	if name == "" || len(name) > longest || strings.Trim(string(name), "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return op.Errorf(op.Invalid, "%s is 1 to %d letters, digits, - and _; %.40q is not", what, longest, name)
	}
	return nil
}

// inDomain adds a service domain, if there is one, to a path.
func inDomain(path, domain string) (string, error) {
	if domain == "" {
		return path, nil
	}
	return path + "?domain=" + domain, checkName("a domain", domain, longestCode)
}

package params

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Builtins are the values under {pm[…]} in a path template.
func Builtins() Map {
	now := time.Now()
	return Map{{"pm", Map{
		{"run_uuid", uuid.NewString()}, {"current_datetime_local", localTime(now)}, {"current_datetime_utc", now.UTC()},
	}}}
}

// localTime prints without its offset, as Python's naive times do.
type localTime time.Time

// Expand fills a path's {name}, {name[key]} and {name:format} fields, as Python's str.format does.
func Expand(template string, parameters Map) (string, error) {
	var path strings.Builder
	for rest := template; rest != ""; {
		field, after, closed := strings.Cut(rest[1:], "}")
		switch {
		case strings.HasPrefix(rest, "{{"), strings.HasPrefix(rest, "}}"):
			path.WriteByte(rest[0])
			rest = rest[2:]
		case rest[0] == '{' && closed:
			text, err := expandField(field, parameters)
			if err != nil {
				return "", fmt.Errorf("the path %s %w", template, err)
			}
			path.WriteString(text)
			rest = after
		case rest[0] == '{' || rest[0] == '}':
			return "", fmt.Errorf("the path %s has a single %c; write it twice to mean the character", template, rest[0])
		default:
			path.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	return path.String(), nil
}

func expandField(field string, parameters Map) (string, error) {
	reference, format, _ := strings.Cut(field, ":")
	var value Value = parameters
	for key := range strings.SplitSeq(strings.ReplaceAll(reference, "]", ""), "[") {
		found := false
		switch container := value.(type) {
		case Map:
			value, found = container.Get(key)
		case []Value:
			if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(container) {
				value, found = container[i], true
			}
		}
		if !found {
			return "", fmt.Errorf("names {%s}, and there is no such parameter", reference)
		}
	}
	switch value := value.(type) {
	case localTime:
		return formatTime(time.Time(value), format, ""), nil
	case time.Time:
		return formatTime(value, format, "+00:00"), nil
	}
	if format == "" {
		return Text(value), nil
	}
	if regexp.MustCompile(`^(0\d{1,2})?(d|(\.\d{1,2})?[efg])?$`).MatchString(format) {
		if !strings.Contains(format, ".") {
			format = strings.Replace(format, "g", ".6g", 1) // Go would show every digit
		}
		integer, isInteger := value.(*big.Int)
		float, isFloat := value.(float64)
		switch wantsFloat := strings.ContainsAny(format, "efg"); {
		case isInteger && !wantsFloat:
			return fmt.Sprintf("%"+strings.TrimSuffix(format, "d")+"d", integer), nil
		case isInteger:
			float, _ = integer.Float64()
			return fmt.Sprintf("%"+format, float), nil
		case isFloat && wantsFloat:
			return fmt.Sprintf("%"+format, float), nil
		}
	}
	return "", fmt.Errorf("cannot show %s as %q; formats such as 03d and .2f work for numbers", reference, format)
}

func formatTime(at time.Time, format, offset string) string {
	if format == "" {
		return at.Format("2006-01-02 15:04:05.000000") + offset
	}
	replacements := []string{"%%", "%", "%f", at.Format(".000000")[1:]}
	for code, layout := range map[string]string{
		"%Y": "2006", "%y": "06", "%m": "01", "%d": "02", "%H": "15", "%I": "03", "%M": "04", "%S": "05", "%p": "PM",
		"%b": "Jan", "%B": "January", "%a": "Mon", "%A": "Monday", "%j": "002", "%F": time.DateOnly, "%T": time.TimeOnly,
	} {
		replacements = append(replacements, code, at.Format(layout))
	}
	return strings.NewReplacer(replacements...).Replace(format)
}

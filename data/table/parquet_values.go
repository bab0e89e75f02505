package table

import (
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// mostDecimals is far above what any writer allows.
const mostDecimals = 1000

const timestamp = time.DateTime + ".999999999"

// valueWriter gives the way to write a type's values as a person would.
func valueWriter(kind parquet.Type) func([]byte, parquet.Value) []byte {
	var logical format.LogicalTypeValue
	if kind.LogicalType() != nil {
		logical = kind.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.DateType:
		return timeWriter(24*time.Hour, time.DateOnly)
	case *format.TimeType:
		return timeWriter(logical.Unit.Value.Duration(), time.TimeOnly+".999999999")
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return timeWriter(logical.Unit.Value.Duration(), timestamp+"Z")
		}
		return timeWriter(logical.Unit.Value.Duration(), timestamp)
	case *format.DecimalType:
		if logical.Scale > mostDecimals {
			break
		}
		scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(logical.Scale)), nil)
		return func(to []byte, v parquet.Value) []byte {
			return append(to, new(big.Rat).SetFrac(unscaled(v), scale).FloatString(int(logical.Scale))...)
		}
	case *format.UUIDType:
		return func(to []byte, v parquet.Value) []byte { return append(to, uuid.UUID(v.ByteArray()).String()...) }
	case *format.IntType:
		if !logical.IsSigned {
			return func(to []byte, v parquet.Value) []byte {
				return strconv.AppendUint(to, v.Uint64()&(math.MaxUint64>>(64-logical.BitWidth)), 10)
			}
		}
	}
	return appendPhysical
}

func whole(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func timeWriter(unit time.Duration, layout string) func([]byte, parquet.Value) []byte {
	return func(to []byte, v parquet.Value) []byte {
		moment := time.Unix(whole(v)*int64(unit/time.Second), 0)
		if perSecond := int64(time.Second / unit); perSecond > 0 {
			moment = time.Unix(whole(v)/perSecond, whole(v)%perSecond*int64(unit))
		}
		return moment.UTC().AppendFormat(to, layout)
	}
}

// unscaled reads a decimal's digits, which as bytes are in two's complement.
func unscaled(v parquet.Value) *big.Int {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return big.NewInt(whole(v))
	}
	data := v.ByteArray()
	digits := new(big.Int).SetBytes(data)
	if len(data) > 0 && data[0] >= 0x80 {
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return digits
}

func appendHalf(to []byte, v parquet.Value) []byte {
	low, high := int(v.ByteArray()[0]), int(v.ByteArray()[1])
	exponent, fraction := high>>2&31, float64(high&3<<8|low)
	value := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		value = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		value = math.Inf(1)
	case exponent == 31:
		value = math.NaN()
	}
	return strconv.AppendFloat(to, value*float64(1-high>>7*2), 'g', 5, 64)
}

func appendPhysical(to []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(to, v.Boolean())
	case parquet.Int32, parquet.Int64:
		return strconv.AppendInt(to, whole(v), 10)
	case parquet.Int96: // Spark's timestamps: nanoseconds, then a Julian day
		const unixEpochDay = 2_440_588
		parts := v.Int96()
		return time.Unix((int64(parts[2])-unixEpochDay)*24*60*60, int64(parts[1])<<32|int64(parts[0])).UTC().AppendFormat(to, timestamp)
	case parquet.Float:
		return appendFloat(to, float64(v.Float()), 32)
	case parquet.Double:
		return appendFloat(to, v.Double(), 64)
	}
	if !utf8.Valid(v.ByteArray()) {
		return hex.AppendEncode(append(to, "0x"...), v.ByteArray())
	}
	return append(to, v.ByteArray()...)
}

package human

import (
	"fmt"
	"strconv"
)

// Thousands gives a count such as "1,204,310".
func Thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Thousands(n/1000), n%1000)
}

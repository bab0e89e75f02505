package secret

import (
	"regexp"
	"strings"
	"testing"
)

func TestSignedLinksAreToldFromAccessions(t *testing.T) {
	for link, signed := range map[string]bool{
		"https://b.example/x.bam?X-Amz-Expires=60&X-Amz-Signature=0a1b2c3d":                  true,
		"https://b.example/x.bam?sv=1&sig=0a1b2c3d%3D":                                       true,
		"https://b.example/geo/?acc=GSE12345&file=GSE12345_filtered_feature_bc_matrix.h5.gz": false,
		"https://b.example/x?api_key=$MY_NCBI_KEY":                                           false,
	} {
		if regexp.MustCompile(signedLink).MatchString(link) != signed || signed && strings.Contains(Remove(link), "0a1b2c3d") {
			t.Errorf("%s becomes %s", link, Remove(link))
		}
	}
}

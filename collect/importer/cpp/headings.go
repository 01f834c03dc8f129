package cpp

import (
	"strings"

	"benchpub/collect/importer/draft"
)

func hasHeadings(line []byte, words string) bool {
	return strings.HasPrefix(strings.Join(draft.Words(string(line[:min(len(line), 200)])), " "), words)
}

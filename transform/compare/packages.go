package compare

import (
	"strings"

	"benchpub/schemas"
)

// packageParam holds the import path of a Go benchmark.
const packageParam = "pkg"

// packageRoot returns the folders that begin the import paths of all cells, with the last slash. Each path keeps its last part.
func packageRoot(cells []schemas.Cell) string {
	root, seen := "", false
	for i := range cells {
		param, found := cells[i].Params.Get(packageParam)
		if !found {
			continue
		}
		path := param.Text()
		if !seen {
			root, seen = path[:strings.LastIndexByte(path, '/')+1], true
		}
		for !strings.HasPrefix(path, root) {
			root = root[:strings.LastIndexByte(root[:len(root)-1], '/')+1]
		}
	}
	return root
}

// belowRoot returns parameters whose import path starts after root.
func belowRoot(params schemas.Params, root string) schemas.Params {
	param, found := params.Get(packageParam)
	if !found || root == "" {
		return params
	}
	return params.With(packageParam, strings.TrimPrefix(param.Text(), root))
}

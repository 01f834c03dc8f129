package judge

import (
	"benchpub/internal/store"
	"benchpub/schemas"
)

// The browser's viewer has no files to read profiles from, and is smaller without their reader.
func attachCauses(*schemas.Analysis, *store.Run, *store.Run) {}

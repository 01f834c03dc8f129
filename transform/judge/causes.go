//go:build !js

package judge

import (
	"benchpub/internal/store"
	"benchpub/schemas"
	"benchpub/transform/profile"
)

func attachCauses(analysis *schemas.Analysis, run, renamed *store.Run) {
	profile.Attach(analysis, run, renamed)
}

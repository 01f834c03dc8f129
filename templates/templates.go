// Package templates embeds what pages are made of: the HTML templates,
// the stylesheet, the page script, and the pinned ECharts bundle.
package templates

import "embed"

// Files holds the folders html, starter, style and script. The files
// of the last two are joined in the order of their names.
//
//go:embed html starter style script/*.js
var Files embed.FS

// ECharts is rebuilt by make bundle.
//
//go:embed echarts/echarts.min.js
var ECharts string

// EChartsLicense travels with each site.
//
//go:embed echarts/LICENSE
var EChartsLicense string

// Viewer is cmd/viewer as gzipped WebAssembly, which make viewer rebuilds.
//
//go:embed viewer/viewer.wasm.gz
var Viewer []byte

// ViewerLoader is Go's own script for starting it.
//
//go:embed viewer/wasm_exec.js
var ViewerLoader string

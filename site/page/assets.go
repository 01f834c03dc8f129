package page

import (
	"strings"

	"github.com/tdewolff/minify/v2"
	"github.com/tdewolff/minify/v2/css"
	"github.com/tdewolff/minify/v2/js"

	"benchpub/internal/pack"
	"benchpub/templates"
)

// pageScript joins the scripts in one scope, with the templates that they fill.
func pageScript() string {
	shared, _ := templates.Files.ReadFile("html/shared.html")
	quoted, _ := marshalForScript(unindented(string(shared)))
	return "(()=>{\"use strict\";const sharedTemplates=" + string(quoted) + ";\n" + strings.Join(embedded("script"), "\n") + "})();"
}

// minified returns the source itself if the minifier cannot read it.
func minified(minifier minify.Minifier, source string) string {
	var out strings.Builder
	if err := minifier.Minify(minify.New(), &out, strings.NewReader(source), nil); err != nil {
		return source
	}
	return out.String()
}

// Asset is a file that a site's pages share.
type Asset struct {
	Path string
	Data []byte
}

// Assets returns the stylesheet, the script with its licence, the viewer, and any logo.
func (r *Renderer) Assets() []Asset {
	assets := []Asset{
		{r.stylePath, []byte(minified(&css.Minifier{}, r.style))},
		// ECharts is minified already, and another pass would drop its notices.
		{r.scriptPath, []byte(templates.ECharts + minified(&js.Minifier{}, r.script))},
		{"assets/echarts-license.txt", []byte(templates.EChartsLicense)},
	}
	if r.Site.live() {
		assets = append(assets, Asset{r.viewerPath, append([]byte(templates.ViewerLoader), pack.Script(templates.Viewer)...)})
	}
	if r.logo != nil {
		assets = append(assets, Asset{r.logoPath, r.logo})
	}
	return assets
}

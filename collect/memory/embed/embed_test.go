package embed

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tphakala/simd/f32"
)

func TestLexicalMatchesWordsAndNotMeaning(t *testing.T) {
	l, texts := NewLexical(), []string{"The glacier melts.", "the GLACIER melts", "Prices rise.", "An ice field thaws."}
	l.Learn(texts...)
	v, _ := l.Embed(t.Context(), append(texts, "unheard of")...)
	if same, synonyms := f32.DotProduct(v[0], v[1]), f32.DotProduct(v[0], v[3]); same < 0.999 || same > 1.001 || synonyms > 0.2 || f32.SumOfSquares(v[4]) != 0 {
		t.Errorf("the same words give %v, synonyms %v, and unknown words a norm of %v", same, synonyms, f32.SumOfSquares(v[4]))
	}
}

func serve(t *testing.T, handler http.HandlerFunc) *Endpoint {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	u, err := ParseURL(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	return &Endpoint{URL: u, Model: "mini", Key: "open-sesame"}
}

func TestEndpointOrdersAndNormalizes(t *testing.T) {
	e := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path != "/v1/embeddings" || r.Header.Get("Authorization") != "Bearer open-sesame" || !strings.Contains(string(body), `"model":"mini"`) {
			t.Errorf("got %s %v %s", r.URL, r.Header, body)
		}
		fmt.Fprint(w, `{"data":[{"index":1,"embedding":[0,2]},{"index":0,"embedding":[-4,0]}]}`)
	})
	if v, err := e.Embed(t.Context(), "a", "b"); err != nil || f32.EuclideanDistance(slices.Concat(v...), []float32{-1, 0, 0, 1}) > 1e-6 {
		t.Errorf("got %v, %v", v, err)
	}
}

func TestEndpointFaultsAreNamed(t *testing.T) {
	const first = `{"data":[{"index":0,"embedding":[1,0]}`
	for reply, want := range map[string]string{
		`<html>`:     "not a list of embeddings",
		first + `]}`: "1 embeddings for 2 texts",
		first + `,{"index":0,"embedding":[1,0]}]}`: "repeated or unknown index",
		first + `,{"index":1,"embedding":[1]}]}`:   "1 dimensions after 2",
		first + `,{"index":1,"embedding":[0,0]}]}`: "all-zero",
		"wrong key open-sesame":                    "401 Unauthorized",
	} {
		e := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if strings.HasPrefix(want, "401") {
				w.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprint(w, reply)
		})
		if _, err := e.Embed(t.Context(), "a", "b"); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), e.Key) {
			t.Errorf("%s gives %v, want %q and no key", reply, err, want)
		}
	}
}

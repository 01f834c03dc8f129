package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Browser runs a script of templates/browser with Chromium at hand, and returns its output.
func Browser(t testing.TB, script string, args ...string) string {
	t.Helper()
	return browse(t, "CHROMIUM="+Tool(t, "chromium", "chromium-browser", "google-chrome"), script, args)
}

// Firefox is Browser with the other browser.
func Firefox(t testing.TB, script string, args ...string) string {
	t.Helper()
	return browse(t, "FIREFOX="+Tool(t, "firefox-esr", "firefox"), script, args)
}

// browse first installs the script's packages if they are missing or stale.
func browse(t testing.TB, browser, script string, args []string) string {
	t.Helper()
	dir := filepath.Join(Root(), "templates")
	run := func(program string, args ...string) string {
		cmd := exec.Command(Tool(t, program), args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "FIREFOX=", browser)
		result := Exec(t, cmd)
		if result.Code != 0 {
			t.Fatalf("%s: exit %d\n%s\n%s", cmd, result.Code, result.Stdout, result.Stderr)
		}
		return result.Stdout
	}
	installed, err := os.Stat(filepath.Join(dir, "node_modules", ".package-lock.json"))
	if lock, _ := os.Stat(filepath.Join(dir, "package-lock.json")); err != nil || installed.ModTime().Before(lock.ModTime()) {
		run("npm", "ci", "--no-audit", "--no-fund")
	}
	return run("node", append([]string{filepath.Join("browser", script)}, args...)...)
}

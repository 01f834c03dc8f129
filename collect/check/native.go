package check

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"
	"runtime"
)

// cFlags start every function on a cache line, for the reason given at goAlignment. Where perf runs they also add line
// tables, which change no code, and let a profile name the functions that were inlined.
func cFlags() string {
	if runtime.GOOS == "linux" {
		return "-falign-functions=64 -g1"
	}
	return "-falign-functions=64"
}

// digestCode covers what is loaded from native binaries. Their line tables hold each side's own paths, and their notes a
// hash of those.
func digestCode(binaries ...string) (string, error) {
	hash := sha256.New()
	for _, binary := range binaries {
		file, err := elf.Open(binary)
		if err != nil {
			return digestFiles(binaries...)
		}
		defer file.Close()
		for _, section := range file.Sections {
			if section.Flags&elf.SHF_ALLOC == 0 || section.Type == elf.SHT_NOTE {
				continue
			}
			fmt.Fprintln(hash, section.Name, section.Addr, section.Size)
			if section.Type == elf.SHT_NOBITS {
				continue
			}
			if _, err := io.Copy(hash, section.Open()); err != nil {
				return "", err
			}
		}
	}
	return string(hash.Sum(nil)), nil
}

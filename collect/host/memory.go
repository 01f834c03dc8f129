package host

// MemoryBytes is the size of this machine's memory, or zero where the system does not tell.
func MemoryBytes() int64 { return hardware().MemoryBytes }

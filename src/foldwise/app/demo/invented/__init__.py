"""An invented person's mail, for the demo, tests and benchmarks. Every domain is reserved (RFC 2606)."""

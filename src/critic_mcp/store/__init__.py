"""Opaque, versioned records, leases and counters."""

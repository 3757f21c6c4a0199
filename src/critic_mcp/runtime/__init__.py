"""The life of a call: wiring, the deadline, saving and paging."""

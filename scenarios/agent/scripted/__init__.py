"""The agent `obedient`, and its two ways to work."""

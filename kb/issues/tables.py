"""The tables of known issues and ticket links."""

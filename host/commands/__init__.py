"""One module for each `bnnbot` command."""

"""Amaranth components that know no board."""

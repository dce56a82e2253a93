"""Byte pipes to a chip, and reliable exchanges over them."""

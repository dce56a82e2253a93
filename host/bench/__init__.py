"""Measurements of the chip, the link and the simulators."""

"""The chip's gun, and the software guns that it is measured against."""

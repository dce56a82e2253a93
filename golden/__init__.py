"""Network parameters, the wire format, and the bit-exact numpy model of the chip."""

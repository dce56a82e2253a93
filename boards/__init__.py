"""Development boards: their clocks and memories, their bitstreams, and the virtual board."""

"""The limits that a bitstream must meet."""

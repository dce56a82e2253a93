"""The learning rules, each the twin of a module in `bnnbot.hdl.rules`."""

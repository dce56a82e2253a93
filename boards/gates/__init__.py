"""The netlist that is placed, simulated gate by gate."""

"""Live battles in classic Robocode."""

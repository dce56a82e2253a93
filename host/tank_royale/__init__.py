"""Live and recorded battles in Robocode Tank Royale."""

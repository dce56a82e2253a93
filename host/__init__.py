"""Everything that runs on the computer: driver, guns, games and command line."""

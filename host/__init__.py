"""Everything that runs on the computer: driver, guns, games and command line."""

VERSION = "0.4.0"

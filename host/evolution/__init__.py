"""The genetic algorithm that runs between battles."""

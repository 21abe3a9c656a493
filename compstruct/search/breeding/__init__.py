"""NEAT, through neat-python, as a function from one generation to the next. Importing this loads neat."""

from .generation import Generation, first_generation, next_generation

__all__ = ["Generation", "first_generation", "next_generation"]

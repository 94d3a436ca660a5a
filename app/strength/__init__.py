"""How strong a recipe is: its entropies, collisions, guessing curve and crack times."""

from app.strength.estimating import Estimate, estimate

__all__ = ["Estimate", "estimate"]

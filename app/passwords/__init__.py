"""Passwords of proven strength: `Generator.build(Recipe(rules="maxlength: 16")).draw(3)`."""

from app.passwords.generator import Generator
from app.passwords.pipeline import Pipeline
from app.passwords.presets import PRESETS
from app.passwords.recipe import Recipe
from app.passwords.sources import Library

__all__ = ["PRESETS", "Generator", "Library", "Pipeline", "Recipe"]

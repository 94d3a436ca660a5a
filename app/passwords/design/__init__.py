"""Designs the easiest pipeline that proves a strength under a site's rules."""

from app.errors import Invalid
from app.passwords.demands.rules import Rules
from app.passwords.design.brief import Brief
from app.passwords.design.characters import with_characters
from app.passwords.design.sentences import with_sentence
from app.passwords.design.words import SYLLABLES, Vocabulary, common_words, with_words
from app.passwords.pipeline import Pipeline
from app.passwords.recipe import Recipe
from app.passwords.sources import Library

DEFAULT_BITS = 70


def design(recipe: Recipe, rules: Rules, library: Library) -> Pipeline:
    """The recipe's style. With none: words where they fit, else the characters that prove most.

    Each design is judged by what is proven of it. Raises Invalid if no password is possible.
    """
    brief = Brief(rules, recipe.min_bits or (0 if recipe.words else DEFAULT_BITS), library)
    match recipe.style:
        case "characters":
            built = None
        case "sentence":
            built = with_sentence(brief)
        case "syllables":
            built = with_words(brief, [SYLLABLES])
        case _:
            own = [Vocabulary(recipe.wordlist)] if recipe.wordlist else []
            built = with_words(brief, own or common_words(recipe.language or "en"), recipe.words)
    if built:
        return built
    _refuse_if_named(recipe, brief.goal_bits)
    built = with_characters(brief, insist=bool(recipe.min_bits))
    if recipe.language and not recipe.style:
        built.notes.append("language: too few words fit the demands, so these are characters.")
    return built


def _refuse_if_named(recipe: Recipe, goal_bits: float) -> None:
    """What the recipe names is never replaced by random characters."""
    goal = f"prove {goal_bits:g} bits"
    if recipe.words:
        raise Invalid(
            f"words: no design of {recipe.words} fits the demands{f' to {goal}' * bool(goal_bits)};"
            " ask for another number, or leave `words` out"
        )
    if recipe.wordlist:
        raise Invalid(
            f"list: too few of its words fit the demands to {goal}; ask for a lower `min_bits`, or"
            " leave `list` out"
        )
    if recipe.style not in (None, "characters"):
        raise Invalid(
            f"style: no design in the style `{recipe.style}` fits the demands to {goal}; ask for a"
            " lower `min_bits`, or leave `style` out"
        )

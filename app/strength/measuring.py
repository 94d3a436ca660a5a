"""The strength figures of a recipe: exact where its structure allows, else from samples."""

from app.passwords.budget import Budget
from app.passwords.generator import Generator
from app.passwords.pipeline import Pipeline
from app.passwords.structure.proof import prove
from app.strength.conditioned import measure_conditioned
from app.strength.figures import Figures
from app.strength.sampling import Progress, sampled_figures

LISTING_WORK = 300_000_000
"""For listing the ambiguous parts of a pipeline, in characters made."""


def measure(generator: Generator, progress: Progress | None = None) -> Figures:
    if generator.condition is not None:
        return measure_conditioned(generator, progress)
    return measure_pipeline(generator.pipeline, progress)


def measure_pipeline(pipeline: Pipeline, progress: Progress | None = None) -> Figures:
    """Takes a few seconds at most, past which `Figures.missing` says what is left out and why."""
    proof = pipeline.quick_proof
    if proof.levels is None:
        thorough = prove(pipeline.form, Budget(LISTING_WORK))
        proof = thorough if thorough.levels else min(proof, thorough, key=lambda p: p.log2_peak)
    if proof.levels:
        return Figures.exact(proof.levels())
    return sampled_figures(pipeline, progress, proof=proof)

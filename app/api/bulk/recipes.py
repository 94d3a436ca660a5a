"""Recipes stored under a name."""

from typing import Annotated

from fastapi import Path, Response

from app.api.bodies import ReadInPool
from app.api.dependencies import PasswordsCaller
from app.api.examples import RULES, examples
from app.api.gate import keyed_router
from app.api.lanes import Pool
from app.passwords import Recipe
from app.services import recipes
from app.services.recipes import NamedRecipe, NamedRecipes

router = keyed_router("Named recipes")
# A section of its own, or the docs page would delete its example before it lists it.
deleting = keyed_router("Deleting a recipe")

Name = Annotated[
    str,
    Path(
        pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$",
        description="Your own name for it.",
        openapi_examples={"staff": {"value": "staff"}},
    ),
]


@router.put("/recipes/{name}", response_model=NamedRecipe)
async def store_recipe(
    caller: PasswordsCaller,
    pool: Pool,
    name: Name,
    body: Annotated[Recipe, ReadInPool, examples(a_policy={"rules": RULES, "min_bits": 64})],
) -> Response:
    """Stores or replaces a recipe. Any request of this app can then give its name as `preset`."""
    return await pool.of(body).reply(recipes.save, caller, name, body, unset=False)


@router.get("/recipes", response_model=NamedRecipes)
async def list_recipes(caller: PasswordsCaller, pool: Pool) -> Response:
    """The app's recipes, by name."""
    return await pool.open.reply(recipes.list_all, caller, unset=False)


@router.get("/recipes/{name}", response_model=NamedRecipe)
async def read_recipe(caller: PasswordsCaller, pool: Pool, name: Name) -> Response:
    """The recipe as it was stored."""
    return await pool.quick.reply(recipes.read, caller, name, unset=False)


@deleting.delete("/recipes/{name}", status_code=204)
def delete_recipe(caller: PasswordsCaller, name: Name) -> None:
    """Requests that name it stop working."""
    recipes.remove(caller, name)

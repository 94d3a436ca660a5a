"""Recipes stored under a name."""

from typing import Annotated

from fastapi import Path
from pydantic import BaseModel

from app.api.dependencies import PasswordsCaller
from app.api.examples import RULES, examples
from app.api.gate import keyed_router
from app.api.lanes import Pool
from app.passwords import Recipe
from app.services import recipes
from app.services.recipes import NamedRecipe

router = keyed_router("Named recipes")

Name = Annotated[
    str,
    Path(
        pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$", openapi_examples={"staff": {"value": "staff"}}
    ),
]


class NamedRecipes(BaseModel):
    recipes: list[NamedRecipe]


@router.put("/recipes/{name}", response_model_exclude_unset=True)
async def store_recipe(
    caller: PasswordsCaller,
    pool: Pool,
    name: Name,
    body: Annotated[Recipe, examples(a_policy={"rules": RULES, "min_bits": 64})],
) -> NamedRecipe:
    """Stores or replaces a recipe. Any request of this app can then give its name as `preset`."""
    return await pool.of(body).run(recipes.save, caller, name, body)


@router.get("/recipes", response_model_exclude_unset=True)
def list_recipes(caller: PasswordsCaller) -> NamedRecipes:
    """The app's recipes, by name."""
    return NamedRecipes(recipes=recipes.list_all(caller))


@router.get("/recipes/{name}", response_model_exclude_unset=True)
def read_recipe(caller: PasswordsCaller, name: Name) -> NamedRecipe:
    """The recipe as it was stored."""
    return recipes.read(caller, name)


@router.delete("/recipes/{name}", status_code=204)
def delete_recipe(caller: PasswordsCaller, name: Name) -> None:
    """Requests that name it stop working."""
    recipes.remove(caller, name)

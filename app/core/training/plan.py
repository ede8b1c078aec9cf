"""What a user may send as `recipe`, and whether it is within the limits."""

from typing import Annotated, Literal, TypeAlias

from pydantic import BeforeValidator, Discriminator, Tag

from ..limits import Limits
from ..methods.recipe import Recipe
from .auto import AutoRecipe

Plan: TypeAlias = Recipe | AutoRecipe


def _form(value: object) -> str:
    has_kind = isinstance(value, dict) and "kind" in value
    return "auto" if has_kind or isinstance(value, AutoRecipe) else "recipe"


def _expand(value: object) -> object:
    if not isinstance(value, str):
        return value
    if value.strip().lower() != "auto":
        raise ValueError('send "auto", or an object such as {"learner": "pls"}')
    return {"kind": "auto"}


AnyPlan: TypeAlias = Annotated[
    Annotated[Recipe, Tag("recipe")] | Annotated[AutoRecipe, Tag("auto")],
    Discriminator(_form),
    BeforeValidator(_expand, json_schema_input_type=Literal["auto"] | Recipe | AutoRecipe),
]


def first_auto(plans: list[Plan]) -> AutoRecipe | None:
    return next((plan for plan in plans if isinstance(plan, AutoRecipe)), None)


def check_limits(plans: list[Plan], width: int, limits: Limits) -> None:
    recipes = [plan for plan in plans if isinstance(plan, Recipe)]
    depth = max((recipe.depth() for recipe in recipes), default=0)
    limits.check("max_recipe_depth", depth, "The nesting of ensembles")
    leaves = [leaf for recipe in recipes for leaf, _ in recipe.leaves()]
    count = len(leaves) + len(plans) - len(recipes)
    limits.check("max_recipes", count, "The number of recipes and ensemble members")
    for leaf in leaves:
        leaf.select.check_limits(width, limits)
        leaf.learner.check_limits(width, limits)

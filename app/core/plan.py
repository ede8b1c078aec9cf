"""What a user may send as `recipe`, what it will cost, and whether it is within the limits."""

from typing import Annotated, Literal, TypeAlias

from pydantic import BeforeValidator, Discriminator, Tag

from .auto import AutoRecipe
from .learners.neural_net import NeuralNet
from .limits import Limits
from .recipe import Recipe
from .selection.genetic import Genetic
from .space.weights import MOST_ROWS
from .tuning import Grid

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


def check_limits(plans: list[Plan], width: int, limits: Limits) -> None:
    recipes = [plan for plan in plans if isinstance(plan, Recipe)]
    depth = max((recipe.depth() for recipe in recipes), default=0)
    limits.check("max_recipe_depth", depth, "The nesting of ensembles")
    leaves = [leaf for recipe in recipes for leaf, _ in recipe.leaves()]
    count = len(leaves) + len(plans) - len(recipes)
    limits.check("max_recipes", count, "The number of recipes and ensemble members")
    for leaf in leaves:
        if isinstance(select := leaf.select, Genetic):
            masks = select.population * select.generations
            limits.check("max_genetic_masks", masks, "The genetic population × generations")
        if isinstance(network := leaf.learner, NeuralNet):
            weights = network.hidden * width * network.restarts
            limits.check("max_network_weights", weights, "Hidden units × features × restarts")


def fit_seconds(plan: Plan, n_rows: int, width: int) -> float:
    """A rough time for one fit. It is a formula, not a clock, so that choices are repeatable."""
    if isinstance(plan, AutoRecipe):
        return plan.cost(n_rows, width)
    return sum(_leaf_seconds(leaf, n_rows, width) for leaf, _ in plan.leaves())


def _leaf_seconds(recipe: Recipe, n_rows: int, width: int) -> float:
    learner, grid = recipe.sole_learner, Grid.of(recipe, n_rows, width)
    seconds = 5e-4 + 1e-8 * n_rows * width * (1 + len(recipe.preprocess))
    weighing = 0.0
    if recipe.attribute_weights == "learned":
        weighing = 0.02 + min(n_rows, MOST_ROWS) ** 2 * (1e-6 + 4e-9 * width)
    seconds += weighing + recipe.project.cost(n_rows, width) + learner.cost(n_rows, width)
    if len(grid) > 1:
        rows = min(n_rows, learner.tuning_rows)
        each = 1e-3 + weighing + learner.cost(rows, width)
        seconds += 8 * (len(grid.projections) * each + recipe.project.cost(rows, width))
    if isinstance(select := recipe.select, Genetic):
        rows = min(n_rows, MOST_ROWS)
        per_mask = 3e-5 + 5e-9 * rows**2 + learner.cost(rows, 20) / 40
        seconds += select.population * select.generations * per_mask
    return seconds

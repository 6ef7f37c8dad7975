"""The endpoints. Importing a module registers its routes."""

from . import apps, browser, checks, comments, graphql, pulls, repos, reviews

__all__ = ["apps", "browser", "checks", "comments", "graphql", "pulls", "repos", "reviews"]

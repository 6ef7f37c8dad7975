"""The endpoints. Importing a module registers its routes."""

from . import apps, browser, checks, comments, contents, graphql, pulls, repos, reviews

__all__ = ["apps", "browser", "checks", "comments", "contents", "graphql", "pulls", "repos", "reviews"]

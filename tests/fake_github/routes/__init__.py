"""The endpoints. Importing a module registers its routes."""

from . import apps, browser, checks, comments, contents, graphql, pulls, repos, reviews, sign_in, writing

__all__ = [
    "apps",
    "browser",
    "checks",
    "comments",
    "contents",
    "graphql",
    "pulls",
    "repos",
    "reviews",
    "sign_in",
    "writing",
]

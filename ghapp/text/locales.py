"""Tells a catalogue of translations by its path."""

import re
from functools import lru_cache

from ghapp.text.files import locale_pattern

_CATALOGUE = re.compile(
    r"(?i)(^|/)_?(locales?|lang(uage)?s?|i18n|l10n|intl|translations?)/.*\.(json5?|ya?ml|toml|xml|ini|php|[jt]s)$"
    r"|\.(po|properties|xlf|xliff|arb|ftl|strings|resx)$|/strings\.xml$"
)


@lru_cache(maxsize=4096)
def any_locale(path: str) -> str | None:
    """`locales/*.json` for `locales/de.json`. None for other files, such as a translated README."""
    return locale_pattern(path) if _CATALOGUE.search(path) else None

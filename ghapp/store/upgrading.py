"""The store's format, and bringing an older store up to it."""

from ghapp.store.backend import Backend, Row, StoreUnavailable
from ghapp.store.tables import META

FORMAT_VERSION = 2


def upgrade(backend: Backend) -> None:
    """An older Lockstep refuses the store from then on, because it would misread the kinds that it does not know."""
    stored = backend.get(META, ["format"]).get("format")
    version = int(stored or 0)
    if version > FORMAT_VERSION:
        raise StoreUnavailable(
            f"these memories are stored in format {version}, and this Lockstep reads up to "
            f"{FORMAT_VERSION}. Upgrade Lockstep."
        )
    if version < FORMAT_VERSION:
        backend.write([Row(META, "format", b"%d" % FORMAT_VERSION)], {(META, "format"): stored})

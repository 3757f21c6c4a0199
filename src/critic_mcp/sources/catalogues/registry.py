"""The catalogues, in the order they are asked.

To add one, write a module here with a subclass of `CatalogueClient` named `Client`, and name it in
`settings.CATALOGUES`.
"""

import importlib

from critic_mcp.ports import Catalogue, Store
from critic_mcp.settings import Settings


def connect_all(settings: Settings, store: Store) -> list[Catalogue]:
    return [
        importlib.import_module(f"{__package__}.{name}").Client(url, settings.contact, store)
        for name, url in settings.catalogue_urls.items()
    ]

from tests.viewer.conftest import notes, serve, shop

__all__ = ["notes", "serve", "shop"]

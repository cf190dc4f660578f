from tests.queries.git_ai.conftest import typed, written

__all__ = ["typed", "written"]

from tests.share.conftest import ana, ben, team

__all__ = ["ana", "ben", "team"]

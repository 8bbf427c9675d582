from tests.tooling.support import project

__all__ = ["project"]

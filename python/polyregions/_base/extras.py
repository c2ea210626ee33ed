"""Optional dependencies, imported when they are first needed."""

import importlib
from types import ModuleType

from .errors import MissingExtraError


def require(module: str, *, extra: str, caveat: str = "") -> ModuleType:
    """Import a module, or say which extra of polyregions installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module}, which could not be imported ({error}); "
            f"install it with: pip install 'polyregions[{extra}]'{caveat}",
            name=module,
        ) from error

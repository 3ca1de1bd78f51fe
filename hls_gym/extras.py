"""The packages that the base install leaves out."""

from importlib.util import find_spec

from hls_service.errors import ToolError


def require(extra: str, purpose: str, *modules: str) -> None:
    """Say, before any time is spent, what to install."""
    if missing := [name for name in modules if find_spec(name) is None]:
        raise ToolError(
            f"{purpose} needs {' and '.join(missing)}. In hls-gym's folder, run `pip install '.[{extra}]'`."
        )

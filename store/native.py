"""The native modules are each optional in the build. This finds them, or says how to get them."""

from dataclasses import dataclass
from importlib.util import find_spec

from .errors import TracewindError
from .findings import Finding


@dataclass(frozen=True)
class NativePart:
    name: str
    module: str
    needed_for: str
    library: str
    debian_package: str

    @property
    def remedy(self) -> str:
        return (
            f"Install {self.library} (Debian: apt install {self.debian_package} pkg-config), "
            "then install Tracewind again with pip's --force-reinstall --no-cache-dir."
        )

    def is_built(self) -> bool:
        return find_spec(self.module) is not None

    def require(self) -> None:
        if not self.is_built():
            raise TracewindError(f"This Tracewind was built without its {self.name}. {self.remedy}")

    def missing(self) -> Finding:
        return Finding(self.name, self.needed_for, present=False, detail=self.remedy)

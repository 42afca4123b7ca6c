"""Generates the recorder's MPI wrappers from its table of calls and the user's mpi.h."""

import re
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

_PROTOTYPE = re.compile(r"\bint\s+P(MPI_\w+)\s*\(([^()]*)\)")

_WRAPPER = """
extern "C" int {name}({parameters}) {{
  static WrappedFunction function = {{"{name}", OTF2_REGION_ROLE_{role}}};
  Thread* thread = recordable_thread();
  if (thread == nullptr) return P{name}({arguments});
  const mpi::CallScope scope(*thread, function, __builtin_return_address(0));
  return mpi::{handler}({handler_arguments});
}}
"""


def generate_wrappers(table: Path, mpi_header: str) -> str:
    """C++ for each function that the preprocessed `mpi_header` declares, unless `table` calls it local."""
    calls = tomllib.loads(table.read_text())
    source = ["using namespace tracewind::recorder;\nnamespace volume = mpi::volume;\n"]
    for name, parameters in dict(_PROTOTYPE.findall(mpi_header)).items():
        if not any(fnmatchcase(name, pattern) for pattern in calls["local"]):
            row = next(row for pattern, row in calls["recorded"].items() if fnmatchcase(name, pattern))
            arity = 0 if parameters.strip() in ("", "void") else parameters.count(",") + 1
            source.append(_wrapper(name, arity, **row))
    return "".join(source)


def _wrapper(name: str, arity: int, role: str = "FUNCTION", handler: str = "bare") -> str:
    arguments = [f"a{index}" for index in range(arity)]
    return _WRAPPER.format(
        name=name,
        role=role,
        handler=handler,
        parameters=", ".join(
            f"mpi::Parameter<decltype(P{name}), {index}> a{index}" for index in range(arity)
        ),
        arguments=", ".join(arguments),
        handler_arguments=", ".join(["*thread", f"P{name}", *arguments]),
    )

"""Generates the recorder's MPI wrappers from its table of calls and the user's mpi.h."""

import re
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

# Open MPI 4 has the persistent collectives as an extension.
MPI_INCLUDES = """#include <mpi.h>
#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif
"""

_PROTOTYPE = re.compile(r"\bint\s+P(MPI_\w+|MPIX_\w+_init)\s*\(([^()]*)\)")

_WRAPPER = """
extern "C" int {name}({parameters}) {{
  static WrappedFunction function = {{"{region}", OTF2_REGION_ROLE_{role}, WrappedFunction::{kind}}};
  static std::atomic<decltype(P{name})*> known = nullptr;
  const auto real = mpi::find_real(known, "P{name}");
  Thread* thread = recordable_thread();
  if (thread == nullptr) return real({arguments});
  const mpi::CallScope scope(*thread, function, {{__builtin_return_address(0), __builtin_dwarf_cfa()}});
  {body}
}}
extern "C" int P{name}({parameters}) __attribute__((alias("{name}")));
"""
_AFTER = """const int result = real({arguments});
  if (result == MPI_SUCCESS) mpi::{handler}(*thread{more_arguments});
  return result;"""
_AROUND = "return mpi::{handler}(*thread, real{more_arguments});"


def generate_wrappers(table: Path, mpi_header: str) -> str:
    """C++ for each function that the preprocessed `mpi_header` declares, unless `table` calls it local."""
    calls = tomllib.loads(table.read_text())
    source = [MPI_INCLUDES, "using namespace tracewind::recorder;\nnamespace volume = mpi::volume;\n"]
    for name, parameters in dict(_PROTOTYPE.findall(mpi_header)).items():
        region = name.removesuffix("_c").replace("MPIX_", "MPI_")
        if not any(fnmatchcase(region, pattern) for pattern in calls["local"]):
            row = next(row for pattern, row in calls["recorded"].items() if fnmatchcase(region, pattern))
            arity = 0 if parameters.strip() in ("", "void") else parameters.count(",") + 1
            source.append(_wrapper(name, region, arity, row))
    return "".join(source)


def _wrapper(name: str, region: str, arity: int, row: dict[str, str]) -> str:
    names = [f"a{index}" for index in range(arity)]
    arguments = ", ".join(names)
    body, handler = (_AFTER, row["after"]) if "after" in row else (_AROUND, row["around"])
    return _WRAPPER.format(
        name=name,
        region=region,
        role=row.get("role", "FUNCTION"),
        kind=row.get("kind", "Plain"),
        parameters=", ".join(
            f"mpi::Parameter<decltype(P{name}), {index}> a{index}" for index in range(arity)
        ),
        arguments=arguments,
        body=body.format(handler=handler, arguments=arguments, more_arguments=", ".join(["", *names])),
    )

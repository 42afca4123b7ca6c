"""What runs inside the recorded program. That may have another Python, so nothing here imports Tracewind."""

# The hooks replace private parts of charm4py, so a version is listed only once the tests have passed on it.
VERSIONS = ("1.1",)
REFUSAL_FILE = "refusal"


def refusal_of(version: str) -> str | None:
    if version in VERSIONS:
        return None
    return (
        f"charm4py {version} cannot be recorded: Tracewind's hooks fit only {' and '.join(VERSIONS)}. "
        f"Install that with: pip install charm4py=={VERSIONS[-1]}"
    )

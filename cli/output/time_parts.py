"""What tables call the parts of a rank's time."""

# They add up to the whole.
PARTS = {
    "compute_ns": "compute",
    "wait_ns": "waiting",
    "transfer_ns": "transfer",
    "congestion_ns": "congestion",
    "overhead_ns": "overhead",
    "idle_ns": "idle",
}
SHOWN_IF_ANY = ("overhead_ns", "idle_ns")

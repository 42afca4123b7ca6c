-- Of equally long waits in one call, the pattern that comes first here is taken.
CREATE TYPE pattern AS ENUM (
  'late_sender', 'late_receiver', 'wait_at_barrier', 'wait_at_nxn', 'late_broadcast', 'early_reduce', 'early_scan',
  'wait_at_neighbors', 'wait_at_create', 'wait_at_fence', 'late_post', 'early_wait', 'lock_contention',
  'wait_for_progress'
);

-- A call, and a partner that arrived after it began. `until_ns` is that moment, or the call's end if that is sooner.
CREATE TABLE arrivals (
  location BIGINT, span BIGINT, path INT, start_ns BIGINT, until_ns BIGINT, pattern pattern,
  cause_location BIGINT, cause_span BIGINT
);

-- The entry to a call, in a form of which max() finds the latest, and the same one each time.
CREATE MACRO entry(at_ns, location, span) AS {'at_ns': at_ns, 'span': span, 'location': location};

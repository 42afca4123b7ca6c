-- Some MPIs serve a passive target's memory only while the target is inside an MPI call.

-- Operations under a lock whose completion needs an answer from the target. A `flush` row stands for the writes
-- that its call confirms. A trip is whole if the request cannot have left before `start_ns`.
CREATE TABLE round_trips AS
WITH locked AS (
  FROM rma_rows
  WHERE origin != target AND done_span IS NOT NULL
    AND epoch_span IN (SELECT span FROM rma_rows WHERE op LIKE '%_lock')
)
SELECT *, op != 'flush' AS is_whole FROM locked
WHERE op = 'flush' OR returned_bytes > 0
  OR (done_span, target) IN (SELECT (span, target) FROM locked WHERE op = 'flush');

-- The times in which no thread of a target is in an MPI call that communicates, and the call that ends each.
CREATE TABLE absences AS
SELECT
  rank AS target, location AS cause_location, span AS cause_span, start_ns AS back_ns,
  max(end_ns) OVER (
    PARTITION BY rank ORDER BY start_ns, span ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
  ) AS away_ns
FROM spans JOIN locations USING (location)
WHERE rank IN (SELECT target FROM round_trips)
  AND path IN (SELECT path FROM paths WHERE kind = 'mpi' AND activity != 'compute')
QUALIFY away_ns < back_ns;

-- One trip that was made in the target's absence shows that this origin does not need the target's help.
CREATE TABLE unaided AS
SELECT DISTINCT "window", origin, trip.target
FROM (FROM round_trips WHERE is_whole) trip
ASOF JOIN absences ON trip.target = absences.target AND start_ns >= away_ns
WHERE end_ns < back_ns;

INSERT INTO arrivals
WITH aided AS (FROM round_trips ANTI JOIN unaided USING ("window", origin, target)),
calls AS (
  SELECT done_location AS location, done_span AS span, done_path AS path, done_start_ns AS start_ns, end_ns, target
  FROM aided
  UNION
  SELECT location, c.span, c.path, c.start_ns, c.end_ns, lock.target
  FROM epoch_calls c JOIN (SELECT DISTINCT epoch_span, target FROM aided) lock ON c.span = lock.epoch_span
)
SELECT location, span, path, start_ns, back_ns, 'wait_for_progress', cause_location, cause_span
FROM calls ASOF JOIN absences ON calls.target = absences.target AND start_ns >= away_ns
WHERE back_ns > start_ns AND back_ns <= end_ns;

-- The calls that make up each epoch: those that open and close it, and those that start or complete its operations.
-- `target` is null where a call concerns all of the epoch's targets.
CREATE TABLE epoch_calls AS
SELECT epoch_span, target, location, span, path, start_ns, end_ns
FROM spans JOIN (
  SELECT DISTINCT
    coalesce(epoch_span, span) AS epoch_span,
    if(epoch_span IS NULL, NULL, target) AS target,
    unnest([span, done_span]) AS span
  FROM rma_rows WHERE epoch_span IS NOT NULL OR op IN ('shared_lock', 'exclusive_lock', 'access')
) USING (span);

-- A target's nth MPI_Win_post for an origin meets that origin's nth MPI_Win_start for it.
CREATE TABLE exposures AS
WITH numbered AS (
  SELECT *, row_number() OVER (PARTITION BY op, "window", origin, target ORDER BY start_ns, "order") AS turn
  FROM rma_rows WHERE op IN ('access', 'exposure')
)
SELECT access, exposure
FROM (FROM numbered WHERE op = 'access') access JOIN (FROM numbered WHERE op = 'exposure') exposure
  ON access."window" = exposure."window" AND access.turn = exposure.turn
  AND access.origin = exposure.target AND access.target = exposure.origin;

-- MPI may put off waiting for a post until the first access, or until MPI_Win_complete.
INSERT INTO arrivals
SELECT location, span, path, start_ns, post.at_ns, 'late_post', post.location, post.span
FROM epoch_calls JOIN (
  SELECT access.span AS epoch_span, max(entry(exposure.start_ns, exposure.location, exposure.span)) AS post
  FROM exposures GROUP BY ALL
) USING (epoch_span)
WHERE post.at_ns > start_ns AND post.at_ns <= end_ns;

INSERT INTO arrivals
SELECT
  exposure.done_location, exposure.done_span, exposure.done_path, exposure.done_start_ns,
  least(access.done_start_ns, exposure.end_ns), 'early_wait', access.done_location, access.done_span
FROM exposures WHERE exposure.done_span IS NOT NULL AND access.done_start_ns > exposure.done_start_ns;

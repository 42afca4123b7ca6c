-- A trace does not say when a lock was granted. A call waits for one if, while it lasts, a rival that had the lock
-- enters its unlock. MPI may take the lock in MPI_Win_lock, or put that off until any later call of the epoch.

CREATE TABLE locks AS
SELECT
  span AS epoch_span, "window", origin, target, op = 'exclusive_lock' AS is_exclusive, end_ns,
  if(done_span IS NOT NULL, entry(done_start_ns, done_location, done_span), NULL) AS unlock
FROM rma_rows
WHERE op LIKE '%_lock' AND "window" IN (SELECT "window" FROM rma_rows WHERE op = 'exclusive_lock');

-- Where MPI_Win_lock blocks, whoever unlocks meanwhile was a holder. A lock is filed under each class of rivals that
-- it holds up: exclusive (true) or shared, on its target or on any (-1).
INSERT INTO arrivals
WITH
  held AS (
    SELECT "window", is_exclusive, unlock, unlock.at_ns AS unlock_ns,
      unnest(if(is_exclusive, [target, -1], [coalesce(target, -1)])) AS scope
    FROM locks WHERE unlock IS NOT NULL
  ),
  wanted AS (
    SELECT "window", c.*, unnest(
      [{'is_exclusive': true, 'scope': coalesce(locks.target, -1)}]
      || if(is_exclusive, [{'is_exclusive': false, 'scope': locks.target}, {'is_exclusive': false, 'scope': -1}], [])
    ) AS rival
    FROM locks JOIN epoch_calls c ON c.span = locks.epoch_span AND c.epoch_span = locks.epoch_span
  )
SELECT location, span, path, start_ns, unlock_ns, 'lock_contention', unlock.location, unlock.span
FROM wanted ASOF JOIN held
  ON wanted."window" = held."window" AND rival.is_exclusive = held.is_exclusive AND rival.scope = held.scope
  AND end_ns >= unlock_ns
WHERE unlock_ns > start_ns AND unlock.location != location;

-- In a later call, the rival may itself be waiting in its unlock. So epochs are put in the order in which they are
-- known to have had the lock: by their first reply, or else their end. MPI_Win_lock_all locks the targets it uses.
INSERT INTO arrivals
WITH
  uses AS (
    SELECT epoch_span, target, min(end_ns) FILTER (op = 'flush' OR returned_bytes > 0) AS replied_ns
    FROM rma_rows WHERE epoch_span IS NOT NULL GROUP BY ALL
  ),
  holds AS (
    SELECT locks.* REPLACE (coalesce(locks.target, uses.target) AS target), least(end_ns, replied_ns) AS held_ns
    FROM locks LEFT JOIN uses USING (epoch_span)
  ),
  queued AS (
    SELECT epoch_span, target,
      if(is_exclusive, max(unlock) OVER earlier, max(unlock) FILTER (is_exclusive) OVER earlier) AS freed
    FROM holds WHERE target IS NOT NULL
    WINDOW earlier AS (
      PARTITION BY "window", target ORDER BY held_ns, epoch_span ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )
  )
SELECT location, span, path, start_ns, freed.at_ns, 'lock_contention', freed.location, freed.span
FROM queued JOIN epoch_calls c USING (epoch_span)
WHERE coalesce(c.target = queued.target, true) AND freed.at_ns > start_ns AND freed.at_ns <= end_ns
  AND freed.location != location;

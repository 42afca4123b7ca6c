-- A worker thread that is in no region has nothing to do.
CREATE VIEW path_times AS
SELECT
  location,
  charged.path,
  if(entering = 1 AND edge.parent IS NULL AND thread > 0, 'idle', charged.activity) AS activity,
  sum(wall_ns) AS wall_ns,
  -- The two clocks are read one after the other, so CPU time can come out a little above wall time.
  least(sum(if(getvariable('clock') = 'cpu', cpu_ns, wall_ns)), sum(wall_ns)) AS work_ns,
  sum(asleep_ns) AS asleep_ns
FROM stretches
JOIN locations USING (location)
JOIN paths edge USING (path)
JOIN paths charged ON charged.path = if(entering = 1, edge.lead_in, edge.path)
WHERE thread IS NOT NULL
GROUP BY ALL;

CREATE VIEW breakdown AS
WITH waiting AS (SELECT location, path, sum(wait_ns) AS wait_ns FROM waits GROUP BY ALL),
idling AS (SELECT location, path, sum(end_ns - start_ns) AS idle_ns FROM delays WHERE delay = 0 GROUP BY ALL),
-- Where threads are tasks, a worker stays idle as long as its main thread waits in MPI_Finalize.
finishers AS (
  SELECT other.location, path, max(start_ns) OVER () - start_ns AS idle_ns
  FROM milestones JOIN locations main USING (location) JOIN locations other USING (rank)
  WHERE is_finalize AND (
    other.location = main.location
    OR (getvariable('has_openmp') AND other.thread > 0 AND other.location IN (SELECT location FROM stretches))
  )
),
parts AS (
  SELECT
    location, path,
    if(activity = 'compute', work_ns, 0) AS compute_ns,
    if(activity IN ('communication', 'sync'), coalesce(waiting.wait_ns, 0), 0) AS wait_ns,
    if(activity = 'communication', wall_ns - coalesce(waiting.wait_ns, 0), 0) AS transfer_ns,
    CASE activity
      WHEN 'io' THEN wall_ns
      WHEN 'sync' THEN wall_ns - coalesce(waiting.wait_ns, 0) - coalesce(idling.idle_ns, 0)
      ELSE 0
    END AS overhead_ns,
    CASE activity
      WHEN 'idle' THEN wall_ns
      WHEN 'compute' THEN wall_ns - work_ns
      WHEN 'sync' THEN coalesce(idling.idle_ns, 0)
      ELSE 0
    END AS idle_ns
  FROM path_times LEFT JOIN waiting USING (location, path) LEFT JOIN idling USING (location, path)
  UNION ALL
  SELECT location, path, 0, 0, 0, 0, idle_ns FROM finishers
)
SELECT location, path, sum(COLUMNS('_ns$'))::BIGINT, NULL::BIGINT AS congestion_ns, NULL::BIGINT AS hidden_ns
FROM parts
GROUP BY location, path
ORDER BY location, path;

-- The region profile
-- Needs: tables

-- The time in each call path and in none below it: each path's total counts for it, and against its parent.
CREATE VIEW _own_times AS
WITH totals AS (
  SELECT
    run, location, path, count(*) AS calls, sum(end_ns - start_ns) AS wall_ns, sum(cpu_end_ns - cpu_start_ns) AS cpu_ns
  FROM stored.spans
  GROUP BY run, location, path
), shares AS (
  SELECT
    run, location, unnest([path, p.parent]) AS path, unnest([calls, 0]) AS calls,
    unnest([1, -1]) * if(r.kind = 'recorded' AND clock = 'cpu', coalesce(cpu_ns, wall_ns), wall_ns) AS time_ns,
    r.kind = 'recorded' AND clock = 'cpu' AS is_crowded
  FROM totals JOIN stored.paths p USING (run, path) JOIN stored.runs r USING (run)
)
SELECT run, location, path, is_crowded, sum(calls) AS calls, sum(time_ns) AS own_ns
FROM shares
GROUP BY run, location, path, is_crowded;

-- Each region on each call path, once however often it recurs there. The walk is lateral, and so of one run at a time.
CREATE VIEW _regions_on_paths AS
SELECT r.run, path, name, kind
FROM stored.runs r(run, run_kind), LATERAL (
  WITH RECURSIVE tree AS (
    SELECT path, parent, name, kind FROM stored.paths WHERE run = r.run AND kind != 'before'
  ), regions AS (
    SELECT path, name, kind FROM tree
    UNION
    SELECT tree.path, regions.name, regions.kind FROM regions JOIN tree ON tree.parent = regions.path
  )
  FROM regions
);

-- A location's time in a region, over all its calls. In a recording under the CPU clock it is the thread's CPU time, and
-- calls that communicate have none, because theirs went to waiting on a crowded machine.
--   name, kind: the region's, as in `paths`
--   calls: how often it was entered
--   inclusive_ns: the time in it and in all that it called. Under recursion, each moment counts once
--   exclusive_ns: the time in which it was the innermost region
CREATE VIEW profile AS
WITH parts AS (
  SELECT
    run, location, region.name, region.kind, calls, region.name = p.name AND region.kind = p.kind AS is_innermost,
    if(is_crowded AND activity = 'communication', NULL, own_ns) AS own_ns
  FROM _own_times JOIN stored.paths p USING (run, path) JOIN _regions_on_paths region USING (run, path)
)
SELECT
  run, location, rank, parts.name, parts.kind, (sum(calls) FILTER (is_innermost))::BIGINT AS calls,
  sum(own_ns)::BIGINT AS inclusive_ns, (sum(own_ns) FILTER (is_innermost))::BIGINT AS exclusive_ns
FROM parts JOIN stored.locations USING (run, location)
GROUP BY run, location, rank, parts.name, parts.kind;

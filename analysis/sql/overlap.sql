-- Overlap
-- Needs: tables, stretches, waits

-- The times in which a rank has a request open: from the call that starts it to the one that completes it.
CREATE VIEW _open_requests AS
SELECT m.run, sender AS rank, send_ns AS start_ns, done.end_ns
FROM stored.messages m JOIN stored.spans done ON done.run = m.run AND done.span = send_done_span
WHERE send_done_span != send_span
UNION ALL
SELECT run, receiver, post_ns, recv_ns FROM stored.messages WHERE recv_done_span != recv_span
UNION ALL
SELECT run, rank, start_ns, end_ns FROM stored.collectives WHERE done_span != span
UNION ALL
SELECT run, origin, start_ns, end_ns FROM stored.rma WHERE done_span != span AND op IN ('put', 'get', 'atomic');

-- Cuts each main thread's time wherever a stretch, a request or a flow begins or ends. It goes from the end of the
-- run backwards, so that a piece lies in the stretch whose end was seen last.
CREATE VIEW _overlap_pieces AS
WITH changes AS (
  SELECT run, rank, end_ns AS at_ns, path, 0::TINYINT AS requests, 0::TINYINT AS flows
  FROM stretches SEMI JOIN (FROM stored.locations WHERE thread = 0) USING (run, location)
  UNION ALL
  SELECT run, rank, unnest([end_ns, start_ns]), NULL, unnest([1, -1]::TINYINT[]), 0 FROM _open_requests
  UNION ALL
  SELECT run, unnest([sender, sender, receiver, receiver]), unnest([end_ns, start_ns, end_ns, start_ns]), NULL, 0,
    unnest([1, -1, 1, -1]::TINYINT[])
  FROM stored.flows
)
SELECT
  run, rank,
  last_value(path IGNORE NULLS) OVER backwards AS path,
  at_ns - lead(at_ns) OVER backwards AS length_ns,
  sum(requests) OVER backwards > 0 AS has_request,
  sum(flows) OVER backwards > 0 AS has_flow
FROM changes
WINDOW backwards AS (PARTITION BY run, rank ORDER BY at_ns DESC ROWS UNBOUNDED PRECEDING);

-- A phase of a rank's main thread, and how much communication its computation hides, measured by intervals. Only a
-- replay knows when bytes moved, so a recording has `potential_ns` alone. One under the CPU clock has no rows.
--   communication_ns: the time in which a flow to or from the rank is under way
--   potential_ns: computation while a request is open or a flow is under way: an upper bound on `achieved_ns`. Null
--     if the recording has no requests
--   achieved_ns: computation while a flow is under way, which is `breakdown.hidden_ns`
--   exposed_ns: the time in which a flow is under way and the rank does not compute
CREATE VIEW overlap AS
WITH by_path AS (
  SELECT run, rank, path,
    coalesce(sum(length_ns) FILTER (has_flow), 0) AS flowing_ns,
    coalesce(sum(length_ns) FILTER (has_flow OR has_request), 0) AS open_ns
  FROM _overlap_pieces GROUP BY run, rank, path
),
by_phase AS (
  SELECT run, rank, phase,
    sum(flowing_ns)::BIGINT AS communication_ns,
    sum(if(activity = 'compute', open_ns, 0))::BIGINT AS potential_ns,
    sum(if(activity = 'compute', flowing_ns, 0))::BIGINT AS achieved_ns,
    sum(if(activity = 'compute', 0, flowing_ns))::BIGINT AS exposed_ns
  FROM by_path JOIN stored.paths USING (run, path) GROUP BY run, rank, phase
)
SELECT
  run, rank, phase,
  if(kind = 'replayed', communication_ns, NULL) AS communication_ns,
  if(code IS NULL, potential_ns, NULL) AS potential_ns,
  if(kind = 'replayed', achieved_ns, NULL) AS achieved_ns,
  if(kind = 'replayed', exposed_ns, NULL) AS exposed_ns
FROM by_phase JOIN _truly_timed USING (run)
LEFT JOIN (SELECT DISTINCT run, code FROM stored.problems WHERE code = 'no_requests') USING (run);

-- The longest unbroken times in which some location computes in a phase.
CREATE VIEW _phase_spells AS
WITH reaching AS (
  SELECT run, phase,
    first_value(start_ns) OVER so_far AS first_ns,
    max(end_ns) OVER so_far AS reach_ns,
    lead(start_ns) OVER so_far AS next_ns
  FROM stretches JOIN _truly_timed USING (run) WHERE activity = 'compute'
  WINDOW so_far AS (PARTITION BY run, phase ORDER BY start_ns ROWS UNBOUNDED PRECEDING)
)
SELECT run, phase,
  coalesce(lag(next_ns) OVER (PARTITION BY run, phase ORDER BY reach_ns), first_ns) AS start_ns, reach_ns AS end_ns
FROM reaching WHERE next_ns IS NULL OR next_ns > reach_ns;

-- Two different phases that are ever computed at once, on different threads or streams. Each pair is there in both
-- orders. A recording under the CPU clock has none.
--   other_phase: the second of the pair
--   together_ns: the time in which some location computes in one and some other in the other, however many do
CREATE VIEW phase_overlap AS
-- With spells numbered as they begin, those that begin during one are a range of numbers. So the work grows with the
-- pairs of spells that meet, and not with the square of the ranks.
WITH
  spells AS (SELECT *, row_number() OVER (PARTITION BY run ORDER BY start_ns, phase) AS spell FROM _phase_spells),
  beginnings AS (SELECT run, start_ns, max(spell) AS last_spell FROM spells GROUP BY run, start_ns),
  meetings AS (
    SELECT s.run, phase, end_ns, unnest(range(spell + 1, last_spell + 1)) AS spell
    FROM spells s ASOF JOIN beginnings b ON s.run = b.run AND s.end_ns > b.start_ns
  ),
  pairs AS (
    SELECT run, m.phase, later.phase AS later_phase, sum(least(m.end_ns, later.end_ns) - later.start_ns) AS together_ns
    FROM meetings m JOIN spells later USING (run, spell) GROUP BY ALL
  )
SELECT run, phase, other_phase, sum(together_ns)::BIGINT AS together_ns
FROM (SELECT run, unnest([phase, later_phase]) AS phase, unnest([later_phase, phase]) AS other_phase, together_ns FROM pairs)
GROUP BY run, phase, other_phase;

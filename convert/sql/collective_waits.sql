-- A rank's part in a collective arrives in the call that starts it, and waits in the one that completes it.
CREATE VIEW parts AS
SELECT
  *,
  CASE
    WHEN op = 'barrier' THEN 'wait_at_barrier'
    WHEN op IN ('bcast', 'scatter', 'scatterv') THEN 'late_broadcast'
    WHEN op IN ('reduce', 'gather', 'gatherv') THEN 'early_reduce'
    WHEN op IN ('scan', 'exscan') THEN 'early_scan'
    WHEN op IN ('setup', 'free') THEN 'wait_at_create'
    WHEN op = 'fence' THEN 'wait_at_fence'
    WHEN op LIKE 'neighbor%' THEN 'wait_at_neighbors'
    ELSE 'wait_at_nxn'
  END::pattern AS pattern,
  entry(start_ns, location, span) AS entered,
  if(sent_total > 0 OR received_total > 0, sent_total, bytes) > 0 AS sends,
  if(sent_total > 0 OR received_total > 0, received_total, bytes) > 0 AS receives
FROM meetings WHERE comm_size > 1;

CREATE TABLE gatherings AS
SELECT
  instance,
  max(entered) AS last_of_all,
  max(entered) FILTER (sends) AS last_sender,
  max(entered) FILTER (rank = root) AS the_root,
  max(side) FILTER (rank = root) AS root_side,
  max(start_ns) <= min(done_end_ns) AS all_met,
  bool_or(op IN ('alltoallv', 'alltoallw') AND bytes >= 0) AS has_pairs
FROM parts GROUP BY instance;

-- For each part, the last of those that are known to send it bytes. An intercommunicator's first group names
-- peers in the second, whose ranks count after its own.
CREATE VIEW last_sources AS
SELECT instance, peer_comm_rank + if(side = 0, comm_size - peer_count, 0) AS comm_rank, max(entered) AS last_source
FROM peer_bytes pair
JOIN (
  FROM parts JOIN gatherings USING (instance) WHERE pattern = 'wait_at_neighbors' OR (has_pairs AND NOT all_met)
) USING (span)
WHERE pair.bytes > 0
GROUP BY ALL;

INSERT INTO arrivals
WITH awaited AS (
  SELECT
    *,
    CASE pattern
      WHEN 'wait_at_barrier' THEN last_of_all
      WHEN 'wait_at_nxn' THEN CASE
        WHEN last_sender IS NULL THEN NULL
        WHEN all_met THEN last_of_all
        WHEN has_pairs THEN last_source
        WHEN receives THEN last_sender
      END
      WHEN 'late_broadcast' THEN if(receives AND coalesce(side != root_side, true), the_root, NULL)
      WHEN 'early_reduce' THEN if(rank = root, last_sender, NULL)
      WHEN 'wait_at_neighbors' THEN last_source
      ELSE if(all_met, last_of_all, NULL)
    END AS cause
  FROM parts JOIN gatherings USING (instance) LEFT JOIN last_sources USING (instance, comm_rank)
  WHERE pattern != 'early_scan'
  UNION ALL BY NAME
  SELECT *, max(entered) FILTER (sends) OVER (PARTITION BY instance ORDER BY comm_rank) AS cause
  FROM parts WHERE pattern = 'early_scan'
)
SELECT done_location, done_span, done_path, done_start_ns, least(cause.at_ns, done_end_ns), pattern, cause.location, cause.span
FROM awaited WHERE cause.at_ns > done_start_ns;

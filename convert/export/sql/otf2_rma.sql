CREATE VIEW one_sided AS
SELECT r.*, name, handle, coalesce(place, no_rank()) AS peer
FROM (SELECT *, row_number() OVER () AS request FROM rma) r
JOIN paths USING (path) JOIN windows USING ("window") LEFT JOIN targets USING ("window", target);

-- The calls that open and close the epochs of MPI_Win_start and MPI_Win_post, each with its group.
CREATE TABLE group_syncs AS
SELECT *, dense_rank() OVER (ORDER BY ranks) AS "group"
FROM (
  SELECT edge AS span, handle, closes, list(target ORDER BY request) AS ranks
  FROM (
    SELECT unnest([span, done_span]) AS edge, unnest([0, 1]) AS closes, handle, target, request
    FROM one_sided WHERE op IN ('access', 'exposure')
  )
  WHERE edge IS NOT NULL GROUP BY ALL
);

-- The codes are those of OTF2_RmaAtomicType and OTF2_LockType.
CREATE VIEW rma_records AS
SELECT
  span, op::kind AS kind, handle, peer, bytes AS sent, returned_bytes AS received, request, "offset" AS addition,
  CASE WHEN name = 'MPI_Compare_and_swap' THEN 3 WHEN returned_bytes > 0 THEN 7 ELSE 0 END AS code
FROM one_sided WHERE op IN ('put', 'get', 'atomic')
UNION ALL BY NAME
SELECT done_span AS span, 'rma_complete'::kind AS kind, handle, request
FROM one_sided WHERE op IN ('put', 'get', 'atomic') AND done_span IS NOT NULL
UNION ALL BY NAME
SELECT span, 'flush'::kind AS kind, handle, peer, request
FROM one_sided WHERE op = 'flush' AND starts_with(name, 'MPI_Win_flush')
UNION ALL BY NAME
SELECT
  unnest([span, done_span]) AS span, unnest(['lock', 'unlock'])::kind AS kind, handle, peer, request,
  if(op = 'exclusive_lock', 0, 1) AS code
FROM one_sided WHERE op IN ('shared_lock', 'exclusive_lock')
UNION ALL BY NAME
SELECT span, 'group_sync'::kind AS kind, handle, "group" AS peer, closes AS code FROM group_syncs
UNION ALL BY NAME
SELECT
  span, unnest(['rma_collective_begin', 'rma_collective_end'])::kind AS kind,
  coalesce(fenced.handle, spare_windows.handle) AS handle,
  op_code(CASE WHEN op = 'fence' THEN 'barrier' WHEN name = 'MPI_Win_free' THEN 'destroy' ELSE 'setup' END) AS code
FROM window_calls JOIN fenced USING (instance, comm) LEFT JOIN spare_windows USING (comm);

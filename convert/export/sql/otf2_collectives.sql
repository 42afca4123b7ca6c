-- Each part with the sums over its peers: the whole communicator, or the other group of an intercommunicator.
CREATE VIEW parts AS
WITH placed AS (
  FROM collectives JOIN members USING (comm, rank) ANTI JOIN window_calls USING (instance)
),
blocks AS (
  SELECT instance, if(side IS NULL, half, 1 - half) AS half, sum(bytes)::BIGINT AS peers_bytes FROM placed GROUP BY ALL
),
arriving AS (
  SELECT instance, if(side IS NULL, half, 1 - half) AS half, peer_comm_rank AS place, sum(p.bytes)::BIGINT AS listed_bytes
  FROM peer_bytes p JOIN placed USING (span) GROUP BY ALL
)
SELECT
  placed.*, peers_bytes, listed_bytes, placed.rank = root AS is_root,
  CASE
    WHEN r.rank IS NULL THEN no_rank()
    WHEN side IS NULL OR r.half != placed.half THEN r.place
    WHEN r.rank = placed.rank THEN root_self()
    ELSE root_in_this_group()
  END AS root_place
FROM placed
LEFT JOIN blocks USING (instance, half)
LEFT JOIN arriving USING (instance, half, place)
LEFT JOIN members r ON r.comm = placed.comm AND r.rank = placed.root;

-- Score-P's totals, which count a block once for each rank that gets it.
CREATE VIEW totalled_parts AS
SELECT
  *,
  CASE
    WHEN root_place = root_in_this_group() THEN [0, 0]
    WHEN op IN ('bcast', 'scatter', 'scatterv') THEN [if(is_root, peers_bytes, 0), if(root_place = root_self(), 0, bytes)]
    WHEN op IN ('reduce', 'gather', 'gatherv') THEN [if(root_place = root_self(), 0, bytes), if(is_root, peers_bytes, 0)]
    WHEN op IN ('alltoallv', 'alltoallw') OR op LIKE 'neighbor%' THEN [bytes, coalesce(received_bytes, listed_bytes)]
    WHEN op IN ('reduce_scatter', 'reduce_scatter_block') THEN [peers_bytes, peers * bytes]
    WHEN op = 'scan' THEN [(peers - place) * bytes, (place + 1) * bytes]
    WHEN op = 'exscan' THEN [(peers - place - 1) * bytes, place * bytes]
    ELSE [peers * bytes, peers_bytes]
  END AS totals
FROM parts;

-- Members may start persistent collectives in any order, so each start is a series of its own.
CREATE TABLE persistent_paths AS
WITH starts AS (SELECT path FROM paths WHERE name IN ('MPI_Start', 'MPI_Startall'))
SELECT path FROM paths WHERE path IN (FROM starts) OR parent IN (FROM starts);

CREATE VIEW collective_records AS
SELECT
  span, if(span = done_span, 'collective_begin', 'collective_request')::kind AS kind, 3 * instance + 2 AS request,
  if(span != done_span AND path IN (FROM persistent_paths), instance % 2147483647 + 1, 0) AS series
FROM collectives ANTI JOIN window_calls USING (instance)
UNION ALL BY NAME
SELECT span, 'bytes_to_peer'::kind AS kind, peer_comm_rank AS peer, bytes AS sent
FROM peer_bytes SEMI JOIN collectives USING (span)
UNION ALL BY NAME
-- Without the block, a reader knows that the totals are all there is.
SELECT
  done_span AS span, if(span = done_span, 'collective_end', 'collective_complete')::kind AS kind, handle,
  root_place AS peer, op_code(op) AS code, totals[1] AS sent, totals[2] AS received, 3 * instance + 2 AS request,
  if(received_bytes IS NULL, bytes, NULL) AS addition
FROM totalled_parts;

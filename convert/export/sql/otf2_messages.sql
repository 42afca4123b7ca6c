-- Needs the tables that handles.py leaves. Requests are numbered so that no two kinds share a number.
SET VARIABLE may_cross = EXISTS (FROM locations WHERE thread > 0) OR EXISTS (FROM paths WHERE name LIKE 'MPI_P%_init');

-- A reader pairs the nth send on a channel with its nth receive. Where threads or partitioned transfers break that
-- order, each message becomes a series of its own. So does one that a probe found, which the probe can then name.
CREATE TABLE crossed_channels AS
SELECT DISTINCT sender, receiver, comm, tag
FROM (SELECT *, (coalesce(post_ns, 1 << 62::BIGINT), coalesce(recv_span, 0), message) AS posted FROM messages)
WHERE getvariable('may_cross')
QUALIFY posted < lag(posted) OVER (PARTITION BY sender, receiver, comm, tag ORDER BY send_ns, message);

CREATE VIEW sent AS
SELECT
  m.*, s.handle, s.place AS source, r.place AS destination,
  if(c.tag IS NOT NULL OR probe_span != recv_span, message % 2147483647 + 1, 0) AS series,
  -- A plain send record in a call such as MPI_Isend would say that its completion is unknown.
  coalesce(send_done_span = send_span, false) AND path NOT IN (SELECT path FROM paths WHERE starts_with(name, 'MPI_I'))
    AS send_blocks
FROM messages m
JOIN members s ON s.comm = m.comm AND s.rank = m.sender
JOIN members r ON r.comm = m.comm AND r.rank = m.receiver
LEFT JOIN crossed_channels c ON c.sender = m.sender AND c.receiver = m.receiver AND c.comm = m.comm AND c.tag = m.tag;

CREATE VIEW message_records AS
SELECT
  send_span AS span, if(send_blocks, 'send', 'isend')::kind AS kind, handle, destination AS peer, tag AS code, series,
  bytes AS sent, 3 * message AS request, CASE WHEN synchronous THEN 1 WHEN buffered THEN 2 END AS addition
FROM sent
UNION ALL BY NAME
SELECT send_done_span AS span, 'isend_complete'::kind AS kind, 3 * message AS request
FROM sent WHERE NOT send_blocks AND send_done_span IS NOT NULL
UNION ALL BY NAME
SELECT recv_span AS span, 'irecv_request'::kind AS kind, 3 * message + 1 AS request
FROM messages WHERE recv_span != recv_done_span
UNION ALL BY NAME
SELECT
  recv_done_span AS span, if(recv_span = recv_done_span, 'recv', 'irecv')::kind AS kind, handle, source AS peer,
  tag AS code, series, bytes AS received, 3 * message + 1 AS request
FROM sent WHERE recv_done_span IS NOT NULL
UNION ALL BY NAME
-- A probe names one message: that which it waited for longest.
SELECT probe_span AS span, 'finding'::kind AS kind, handle, source AS peer, tag AS code, series
FROM sent WHERE probe_span != recv_span
QUALIFY row_number() OVER (PARTITION BY probe_span ORDER BY send_ns DESC, message) = 1;

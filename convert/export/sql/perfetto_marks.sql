-- The rows of Mark in writers/perfetto_trace.hpp. Their names are numbered after those of the paths.
CREATE TABLE mark_names AS
SELECT op, ((SELECT count(*) FROM paths) + row_number() OVER (ORDER BY op) - 1)::INT AS name
FROM (
  SELECT unnest(['send', 'receive', 'put', 'get', 'atomic']) AS op
  UNION SELECT op FROM collectives WHERE op NOT IN ('setup', 'fence')
);

CREATE VIEW marks AS
SELECT span, name, COLUMNS(* EXCLUDE (span, name, op))::BIGINT
FROM (
  SELECT send_span AS span, 'send' AS op, if(recv_done_span IS NULL, NULL, message) AS flow, receiver AS peer, bytes, tag, comm
  FROM messages
  UNION ALL BY NAME
  SELECT
    recv_done_span AS span, 'receive' AS op, message AS flow, send_span AS sent_in, send_ns AS sent_ns,
    sender AS peer, bytes, tag, comm
  FROM messages WHERE recv_done_span IS NOT NULL
  UNION ALL BY NAME
  SELECT span, op, root, bytes, comm FROM collectives
  UNION ALL BY NAME
  SELECT span, op, target AS peer, if(op = 'get', returned_bytes, bytes) AS bytes FROM rma
) JOIN mark_names USING (op)
ORDER BY span, name, flow;

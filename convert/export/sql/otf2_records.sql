CREATE VIEW stored_records AS
FROM message_records UNION ALL BY NAME FROM collective_records UNION ALL BY NAME FROM rma_records;

-- A call such as MPI_Comm_free communicates, by a record that the run does not keep. Without one it would be read as
-- computation, so it frees a handle on MPI_COMM_SELF.
CREATE TABLE freeing_calls AS
WITH calls AS (SELECT span, path FROM spans WHERE list_contains(getvariable('known_by_records'), path)),
told AS (
  SELECT unnest([send_span, send_done_span, recv_span, recv_done_span]) AS span FROM messages
  UNION ALL SELECT unnest([span, done_span]) FROM collectives
  UNION ALL SELECT unnest([span, done_span]) FROM rma
)
SELECT span, getvariable('comm_self') AS handle
FROM calls WHERE path NOT IN (SELECT path FROM calls SEMI JOIN told USING (span));

-- The rows of Record in writers/otf2_events.hpp.
CREATE VIEW records AS
SELECT
  span, enum_code(kind) AS kind, coalesce(COLUMNS(['handle', 'peer', 'code', 'series']), 0)::UINTEGER,
  coalesce(COLUMNS(['sent', 'received', 'request']), 0)::BIGINT, addition::BIGINT AS addition
FROM (
  FROM stored_records
  UNION ALL BY NAME
  SELECT
    span, unnest(['collective_begin', 'collective_end'])::kind AS kind, handle, no_rank() AS peer,
    op_code('destroy') AS code
  FROM freeing_calls
)
WHERE span IS NOT NULL
ORDER BY span, kind, request, peer;

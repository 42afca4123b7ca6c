-- Score-P records nothing of a receive that follows a matched probe. Such receives take the sends to their rank
-- that no other receive took, in order of time.
UPDATE matched
SET
  post_ns = r.start_ns, recv_span = r.span, probe_span = r.probe_span, recv_done_span = r.done_span,
  recv_done_location = r.done_location, recv_done_path = r.done_path, recv_done_start_ns = r.done_start_ns,
  recv_ns = r.done_end_ns
FROM (
  SELECT message, receiver, row_number() OVER (PARTITION BY receiver ORDER BY send_ns, message) AS turn
  FROM matched WHERE recv_span IS NULL
) spare
JOIN (
  SELECT *, row_number() OVER (PARTITION BY rank ORDER BY start_ns, "order") AS turn FROM unrecorded_receives
) r ON r.rank = spare.receiver AND r.turn = spare.turn
WHERE matched.message = spare.message;

-- Where probes do not say what they found, the reader ties each to the receive that comes next. A blocking probe
-- that waited for some other message is tied, too, to the last one that was sent while it waited and is received
-- after it.
UPDATE matched
SET probe_span = least(matched.probe_span, found.span)
FROM (
  SELECT message, min(p.span) AS span
  FROM (
    FROM blocking_probes WHERE span NOT IN (SELECT span FROM probes WHERE send_ns > start_ns)
  ) p
  ASOF JOIN (SELECT message, receiver, send_ns, post_ns FROM matched WHERE message IS NOT NULL) m
    ON p.rank = m.receiver AND p.end_ns >= m.send_ns
  WHERE m.send_ns >= p.start_ns AND m.post_ns >= p.end_ns
  GROUP BY message
) found
WHERE matched.message = found.message;

-- Our recorder says on which channel a probe found its message. A receive that was posted earlier would have
-- taken the message already, so it goes to the first one posted afterwards. Any later probe of it finds it there.
CREATE OR REPLACE TABLE found_messages AS
SELECT f.span, f.end_ns, m.message
FROM (FROM findings WHERE is_in_hand(peer)) f
ASOF JOIN (
  SELECT receiver, sender, comm, channel_tag, post_ns, min(message) AS message
  FROM matched SEMI JOIN findings ON (receiver, sender, matched.comm, channel_tag) = (rank, peer, findings.comm, findings.tag)
  WHERE message IS NOT NULL AND recv_span IS NOT NULL GROUP BY ALL
) m ON f.rank = m.receiver AND f.peer = m.sender AND f.comm = m.comm AND f.tag = m.channel_tag AND f.end_ns <= m.post_ns;

INSERT INTO tied_findings SELECT span FROM found_messages;

UPDATE matched SET probe_span = earliest.span
FROM (SELECT message, arg_min(span, end_ns) AS span FROM found_messages GROUP BY message) earliest
WHERE matched.message = earliest.message;

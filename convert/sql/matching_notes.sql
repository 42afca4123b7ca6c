-- What must be remembered of `matched` before the next senders' messages replace it.
INSERT INTO early_calls
SELECT recv_done_span, recv_done_location, recv_done_path, recv_done_start_ns, recv_ns, send_ns
FROM matched WHERE send_ns > recv_done_start_ns
UNION ALL
SELECT send_done_span, send_done_location, send_done_path, send_done_start_ns, send_done_end_ns, post_ns
FROM matched WHERE post_ns > send_done_start_ns AND post_ns < send_done_end_ns
UNION ALL
SELECT span, location, path, start_ns, end_ns, send_ns FROM probes;

INSERT INTO mismatches
SELECT message, sender, receiver, recv_span, send_ns, recv_ns
FROM matched WHERE message IS NULL OR recv_span IS NULL OR recv_ns < send_ns;

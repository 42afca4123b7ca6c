-- The reader has numbered the halves of messages on each channel, except on ranks where they ended out of order.
CREATE MACRO in_turn(halves, ranks_out_of_order) AS TABLE
FROM query_table(halves) WHERE peer >= 0 AND rank NOT IN (SELECT unnest(ranks_out_of_order))
UNION ALL
SELECT * REPLACE (row_number() OVER (PARTITION BY rank, peer, comm, tag ORDER BY start_ns, "order") AS turn)
FROM query_table(halves) WHERE peer >= 0 AND rank IN (SELECT unnest(ranks_out_of_order));

CREATE MACRO is_in_hand(sender) AS sender >= getvariable('first_sender') AND sender < getvariable('end_sender');

CREATE VIEW blocking_probes AS
SELECT span, rank, start_ns, end_ns FROM spans JOIN locations USING (location)
WHERE path IN (SELECT path FROM paths WHERE name = 'MPI_Probe');

-- Probes that say what they found, and whose message is known.
CREATE TABLE tied_findings (span BIGINT);

-- Messages that lack a half, or are received before they are sent.
CREATE TABLE mismatches (message BIGINT, sender INT, receiver INT, recv_span BIGINT, send_ns BIGINT, recv_ns BIGINT);

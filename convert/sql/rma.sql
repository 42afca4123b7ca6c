-- The names are in the order of RmaOp in reader/rows.hpp.
CREATE VIEW rma AS
SELECT
  rank AS origin, peer AS target, comm AS "window", bytes, returned_bytes, path, start_ns, span, done_span,
  ['put', 'get', 'atomic', 'shared_lock', 'exclusive_lock', 'access', 'exposure'][op + 1] AS op,
  nullif("offset", -1) AS "offset",
  nullif(done_end_ns, -1) AS end_ns,
  nullif(epoch_span, -1) AS epoch_span
FROM rma_records
ORDER BY "order";

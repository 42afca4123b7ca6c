-- By the number of OTF2's collective operation. The reader adds one for a fence. `free` is that of a communicator,
-- and all others make a handle or free a window.
CREATE MACRO op_name(op) AS coalesce([
  'barrier', 'bcast', 'gather', 'gatherv', 'scatter', 'scatterv', 'allgather', 'allgatherv', 'alltoall',
  'alltoallv', 'alltoallw', 'allreduce', 'reduce', 'reduce_scatter', 'scan', 'exscan', 'reduce_scatter_block'
][op + 1], CASE op WHEN 18 THEN 'free' WHEN 100 THEN 'fence' ELSE 'setup' END);

-- Score-P counts a block once for each rank, or once less under MPI_IN_PLACE, and does not say which.
-- Where both divide, a block that is a whole number of 4-byte elements is the likelier.
CREATE MACRO is_plausible(total, copies) AS copies > 0 AND total % (4 * copies) = 0;
CREATE MACRO block_of(total, ranks) AS CASE
  WHEN is_plausible(total, ranks) THEN total // ranks
  WHEN is_plausible(total, ranks - 1) OR total % ranks != 0 THEN total // (ranks - 1)
  ELSE total // ranks
END;

-- Every member calls a communicator's collectives in the same order, but for persistent ones, each of which is a
-- series of its own. All ranks share one MPI_COMM_SELF.
CREATE TABLE meetings AS
WITH
  named AS (
    SELECT
      parts.* REPLACE (
        -- A neighbourhood collective is recorded as a plain one, and only its call's name tells.
        coalesce(nullif(regexp_extract(lower(name), 'neighbor_[a-z]+'), ''), op_name(op)) AS op
      ),
      CASE op_name(op) WHEN 'free' THEN 2 WHEN 'setup' THEN 1 WHEN 'fence' THEN 1 ELSE 0 END AS family
    FROM collective_parts parts JOIN paths USING (path) WHERE comm_rank >= 0
  ),
  numbered AS (
    SELECT *, row_number() OVER (PARTITION BY comm, rank, family, series ORDER BY start_ns, "order") AS turn
    FROM named
  )
SELECT *, dense_rank() OVER (ORDER BY family, comm, series, turn, if(comm_size = 1, rank, 0)) - 1 AS instance
FROM numbered;

-- Freeing a communicator need not hold up anyone, so a replay does not hear of it.
CREATE VIEW instances AS FROM meetings WHERE op != 'free';

CREATE VIEW collectives AS
SELECT
  instance, rank, comm_rank, side, comm, op, path, start_ns, done_end_ns AS end_ns, span, done_span,
  if(op IN ('bcast', 'gather', 'gatherv', 'scatter', 'scatterv', 'reduce'), max(root) OVER parts, NULL) AS root,
  if(op IN ('alltoallv', 'alltoallw') AND bytes < 0, received_total, NULL) AS received_bytes,
  CASE
    WHEN bytes >= 0 THEN bytes
    WHEN op IN ('barrier', 'setup', 'fence') THEN 0
    WHEN op IN ('bcast', 'scatter') THEN max(received_total) OVER parts
    WHEN op IN ('reduce', 'gather') THEN max(sent_total) OVER parts
    WHEN op IN ('gatherv', 'alltoallv', 'alltoallw') OR op LIKE 'neighbor%' THEN sent_total
    WHEN op = 'scatterv' THEN received_total
    -- Nothing is in place on an intercommunicator.
    WHEN side IS NOT NULL THEN if(op = 'reduce_scatter', received_total, sent_total) // peer_count
    -- In place, the other total leaves out the rank's own block, and so differs between ranks.
    WHEN op = 'allgatherv' AND min(received_total) OVER parts < max(received_total) OVER parts
      THEN sent_total // greatest(comm_size - 1, 1)
    WHEN op = 'reduce_scatter' AND min(sent_total) OVER parts < max(sent_total) OVER parts
      THEN received_total // greatest(comm_size - 1, 1)
    WHEN op = 'reduce_scatter' THEN block_of(received_total, comm_size)
    WHEN op = 'scan' AND min(received_total) OVER parts > 0 THEN (sent_total + received_total) // (comm_size + 1)
    WHEN op IN ('scan', 'exscan') THEN (sent_total + received_total) // greatest(comm_size - 1, 1)
    ELSE block_of(sent_total, comm_size)
  END AS bytes
FROM instances
WINDOW parts AS (PARTITION BY instance)
ORDER BY instance, comm_rank;

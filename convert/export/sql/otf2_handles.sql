-- Collectives give each member's place in its communicator. Ranks that only exchange messages on one are placed by
-- their world rank. All ranks share one MPI_COMM_SELF, in which each has the first place.
CREATE TABLE users_of_comms AS
WITH pairs AS (SELECT DISTINCT comm, sender, receiver FROM messages),
uses AS (
  SELECT DISTINCT comm, rank, comm_rank, side FROM collectives
  UNION ALL BY NAME
  SELECT comm, unnest([sender, receiver]) AS rank, sender != receiver AS has_partner FROM pairs
),
users AS (
  SELECT comm, rank, max(comm_rank) AS comm_rank, max(side) AS side, bool_or(has_partner) AS has_partner
  FROM uses GROUP BY ALL
)
SELECT
  comm,
  list(rank ORDER BY side, coalesce(comm_rank, rank), rank) AS ranks,
  list(side ORDER BY side) AS sides,
  count(*) > 1 AND coalesce(max(comm_rank) = 0, false) AND NOT coalesce(bool_or(has_partner), false) AS is_self
FROM users GROUP BY comm;

-- Fences, and the calls that make or free a window. They name its communicator, and not the window.
CREATE TABLE window_calls AS
SELECT instance, comm, rank, span, start_ns, op, name FROM collectives JOIN paths USING (path)
WHERE span = done_span AND (op = 'fence' OR (op = 'setup' AND starts_with(name, 'MPI_Win_')));

-- One that completes an operation is on that operation's window.
CREATE TABLE known_fences AS
SELECT instance, comm, min("window") AS "window"
FROM window_calls c JOIN rma ON rma.done_span = c.span GROUP BY ALL;

CREATE TABLE users_of_windows AS
SELECT "window", ranks, comm
FROM (
  SELECT "window", list(DISTINCT rank) FILTER (rank IS NOT NULL) AS ranks
  FROM (SELECT "window", unnest([origin, target]) AS rank FROM rma) GROUP BY ALL
) LEFT JOIN (SELECT "window", min(comm) AS comm FROM known_fences GROUP BY ALL) USING ("window");

-- Gives each of the window_calls a window. One that completes nothing is taken to be on that of the next fence that
-- does, else of the last. It gets none if it would then complete an operation sooner than the run did.
CREATE TABLE fenced AS
WITH known AS (
  SELECT instance, comm, w."window"
  FROM (SELECT DISTINCT instance, comm FROM window_calls)
  LEFT JOIN (FROM known_fences SEMI JOIN windows USING ("window", comm)) w USING (instance, comm)
),
guessed AS (
  SELECT
    instance, comm,
    coalesce(
      last_value("window" IGNORE NULLS) OVER (PARTITION BY comm ORDER BY instance DESC),
      last_value("window" IGNORE NULLS) OVER (PARTITION BY comm ORDER BY instance),
      first_window
    ) AS "window"
  FROM known LEFT JOIN (SELECT comm, min("window") AS first_window FROM windows GROUP BY comm) USING (comm)
),
under_way AS (
  SELECT
    "window", origin, span,
    max(coalesce(done_span, 1 << 62::BIGINT)) OVER (PARTITION BY "window", origin ORDER BY span) AS until_span
  FROM rma WHERE op IN ('put', 'get', 'atomic')
),
too_soon AS (
  SELECT instance
  FROM (FROM window_calls JOIN guessed USING (instance)) c
  ASOF JOIN under_way u ON c."window" = u."window" AND c.rank = u.origin AND c.span > u.span
  WHERE until_span > c.span
)
SELECT instance, guessed.comm, if(instance IN (FROM too_soon), NULL, handle) AS handle
FROM guessed LEFT JOIN windows USING ("window");

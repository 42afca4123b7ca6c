CREATE MACRO charm.kind_of(mark) AS CASE mark
  WHEN 'Charm++ send' THEN 'message'
  WHEN 'Charm++ broadcast' THEN 'broadcast'
  WHEN 'Charm++ contribute' THEN 'reduction'
  WHEN 'Charm++ quiescent' THEN 'reduction'
  WHEN 'Charm++ AtSync' THEN 'at_sync'
  WHEN 'Charm++ wake' THEN 'resume'
  WHEN 'Charm++ pack' THEN 'migration'
END;

CREATE TABLE charm.marks AS
SELECT
  m.span, m.location, m.path, m.start_ns, sync, bytes, receiver, steps.task, steps.rank,
  charm.kind_of(paths.name) AS mark_kind,
  CASE WHEN mark_kind = 'message' AND receiver IN (SELECT rank FROM locations) THEN
    row_number() OVER (PARTITION BY mark_kind, receiver IN (SELECT rank FROM locations) ORDER BY m.span) - 1
  END AS message
FROM spans m
JOIN paths USING (path)
LEFT JOIN charm.facts USING (span)
ASOF JOIN charm.steps ON m.span >= steps.span
WHERE mark_kind IS NOT NULL;

CREATE TABLE charm.waits AS
SELECT DISTINCT value AS sync, steps.* FROM charm.notes JOIN charm.steps USING (span) WHERE name = 'wait';

-- Each sync that has both sides, with the input that came last.
CREATE TABLE charm.syncs AS
SELECT sync, mark_kind AS kind, start_ns AS ready_ns, location AS cause_location, span AS cause_span, task AS cause_task
FROM charm.marks SEMI JOIN charm.waits USING (sync)
QUALIFY row_number() OVER (PARTITION BY sync ORDER BY start_ns DESC, span) = 1;

CREATE VIEW charm.sync_inputs AS
SELECT sync, span AS position, bytes, message FROM charm.marks SEMI JOIN charm.syncs USING (sync) ORDER BY span;

CREATE VIEW charm.sync_waits AS
SELECT sync, span AS position, kind FROM charm.waits JOIN charm.syncs USING (sync) ORDER BY span, sync;

CREATE VIEW charm.messages AS
SELECT
  message, rank AS sender, receiver, 0 AS comm, 0 AS tag, false AS synchronous, false AS buffered,
  coalesce(bytes, 0) AS bytes, path, start_ns AS send_ns, used_ns AS post_ns, used_ns AS recv_ns,
  span AS send_span, span AS send_done_span, NULL::BIGINT AS probe_span,
  user_span AS recv_span, user_span AS recv_done_span
FROM charm.marks
LEFT JOIN (
  SELECT sync, min(start_ns) AS used_ns, arg_min(span, (start_ns, span)) AS user_span FROM charm.waits GROUP BY sync
) USING (sync)
WHERE message IS NOT NULL
ORDER BY message;

-- The other kinds join many tasks to many, and would make this table quadratic.
CREATE VIEW charm.task_edges AS
SELECT DISTINCT cause_task AS before, task AS after
FROM charm.waits JOIN charm.syncs USING (sync)
WHERE kind IN ('message', 'broadcast', 'resume') AND before != after
ORDER BY ALL;

CREATE VIEW charm.tasks AS
WITH parents AS (
  SELECT span, arg_min(cause_task, (kind = 'resume', sync)) AS parent
  FROM charm.waits JOIN charm.syncs USING (sync)
  WHERE kind IN ('message', 'broadcast', 'resume')
  GROUP BY span
)
SELECT
  task, if(is_entry, 'entry', 'program') AS kind, rank, path, if(is_entry, paths.name, 'program') AS name,
  parents.parent, chare, start_ns, end_ns
FROM charm.beginnings JOIN paths USING (path) LEFT JOIN parents USING (span)
ORDER BY task;

-- The runtime's own steps wait too: a chare is packed once its processor's round of AtSync is complete, and unpacked
-- once the sync of the entry that follows is.
CREATE VIEW charm.runtime_waits AS
WITH own AS (SELECT steps.*, name FROM charm.steps JOIN paths USING (path) WHERE NOT is_entry),
rounds AS (SELECT DISTINCT sync, location, ready_ns FROM charm.marks JOIN charm.syncs USING (sync) WHERE kind = 'at_sync')
SELECT sync, span, own.location, start_ns, free_ns
FROM own ASOF JOIN rounds ON own.location = rounds.location AND start_ns >= ready_ns
WHERE name = 'Charm++ pack'
UNION ALL
SELECT sync, own.span, own.location, own.start_ns, own.free_ns
FROM own JOIN charm.waits ON waits.span = own.end_position + 1
WHERE name = 'Charm++ unpack';

-- As a wait does, it ends when its cause comes. The message's way from there is the scheduler's time.
CREATE VIEW charm.wakeups AS
SELECT location, free_ns AS start_ns, least(ready_ns, waits.start_ns) AS end_ns, cause_location, cause_span
FROM (SELECT sync, span, location, start_ns, free_ns FROM charm.waits UNION ALL FROM charm.runtime_waits) waits
JOIN charm.syncs USING (sync)
WHERE ready_ns > free_ns AND waits.start_ns > free_ns AND cause_location != location
QUALIFY row_number() OVER (PARTITION BY span ORDER BY ready_ns DESC, cause_span) = 1
ORDER BY span;

-- The tables of an OpenMP run, from the rows of reader/openmp/rows.hpp.
CREATE VIEW tasks AS
SELECT
  task, ['program', 'thread', 'task'][t.kind + 1] AS kind, rank, path, if(t.kind = 0, 'program', name) AS name,
  nullif(t.parent, -1) AS parent, NULL::BIGINT AS chare, start_ns, end_ns
FROM task_rows t JOIN paths USING (path)
ORDER BY task;

CREATE VIEW sync_inputs AS
SELECT sync, position, NULL::BIGINT AS bytes, NULL::BIGINT AS message FROM input_rows ORDER BY sync, position;

CREATE VIEW sync_waits AS
SELECT sync, position, ['start', 'taskwait', 'taskgroup', 'barrier', 'join', 'ordered'][kind + 1] AS kind
FROM wait_rows ORDER BY sync, position;

CREATE VIEW wakeups AS
SELECT location, start_ns, end_ns, cause_location, cause_span FROM delays WHERE delay = 0 ORDER BY location, start_ns;

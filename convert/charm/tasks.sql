CREATE VIEW charm.notes AS
SELECT span, replace(name, 'charm::', '') AS name, value FROM charm_notes JOIN charm.parameters USING (parameter);

-- The notes that a span has at most once.
CREATE TABLE charm.facts AS
SELECT
  span,
  min(value) FILTER (name = 'task') AS task,
  min(value) FILTER (name = 'chare') AS chare,
  min(value) FILTER (name = 'input') AS sync,
  min(value) FILTER (name = 'bytes') AS bytes,
  min(value) FILTER (name = 'receiver') AS receiver
FROM charm.notes GROUP BY span;

-- Nothing nests, so each outermost span is a stint. Those of no entry method are their processor's `program`.
CREATE TABLE charm.steps AS
SELECT
  span, end_position, location, rank, path, start_ns, end_ns,
  facts.task IS NOT NULL AS is_entry,
  dense_rank() OVER (ORDER BY facts.task NULLS FIRST, if(is_entry, 0, location)) - 1 AS task,
  if(is_entry, chare, NULL) AS chare,
  lag(end_ns) OVER (PARTITION BY location ORDER BY span) AS free_ns
FROM spans JOIN locations USING (location) LEFT JOIN charm.facts USING (span)
WHERE depth = 0 AND rank IS NOT NULL;

CREATE VIEW charm.stints AS
SELECT
  steps.task, location, span AS first_position, end_position + 1 AS end_position,
  (is_entry AND lag(span) OVER turns IS NOT NULL)::INT AS reopened,
  (is_entry AND lead(span) OVER turns IS NOT NULL)::INT AS suspended
FROM charm.steps
WINDOW turns AS (PARTITION BY task ORDER BY start_ns, span)
ORDER BY span;

CREATE TABLE charm.beginnings AS
SELECT * REPLACE (max(end_ns) OVER (PARTITION BY task) AS end_ns) FROM charm.steps
QUALIFY row_number() OVER (PARTITION BY task ORDER BY start_ns, span) = 1;

-- A chare's first stint says what it is. That is its constructor, whose name starts with its class.
CREATE VIEW charm.chares AS
WITH introductions AS (
  SELECT
    span,
    min(name) FILTER (name IN ('array', 'group', 'singleton')) AS kind,
    min(value) FILTER (name IN ('array', 'group', 'singleton')) AS collection,
    min(value) FILTER (name = 'state_bytes') AS state_bytes,
    coalesce(list(value ORDER BY name) FILTER (name LIKE 'index%'), []) AS coordinates
  FROM charm.notes GROUP BY span HAVING kind IS NOT NULL
)
SELECT
  chare, i.kind, state_bytes,
  dense_rank() OVER (ORDER BY collection) - 1 AS collection,
  row_number() OVER (PARTITION BY i.collection ORDER BY coordinates) - 1 AS element,
  split_part(paths.name, '.', 1) || if(i.kind = 'singleton', '', coordinates::TEXT) AS name
FROM introductions i JOIN charm.steps USING (span) JOIN paths USING (path)
WHERE is_entry
ORDER BY chare;

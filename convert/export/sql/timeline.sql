-- Locations in the order of their positions, and then those without spans.
CREATE TABLE lanes AS
SELECT *, row_number() OVER (ORDER BY first_position, location) AS lane
FROM locations LEFT JOIN (SELECT location, min(span) AS first_position FROM spans GROUP BY location) USING (location);

CREATE VIEW edges AS
SELECT span AS position, location, start_ns AS time_ns, cpu_start_ns AS cpu_ns, path, true AS is_enter FROM spans
UNION ALL
SELECT end_position, location, end_ns, cpu_end_ns, path, false FROM spans
ORDER BY position;

CREATE VIEW samples AS
SELECT location, time_ns, counter, value
FROM (SELECT *, row_number() OVER () AS nth FROM metrics) JOIN lanes USING (location)
ORDER BY lane, time_ns, nth;

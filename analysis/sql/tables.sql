-- The views that show what runs store. docs/sql.md describes their columns.

CREATE VIEW runs AS SELECT * REPLACE (created::TIMESTAMP AS created) FROM stored.runs;

CREATE VIEW locations AS SELECT run, location, rank, thread, kind, name, node FROM stored.locations;

CREATE VIEW paths AS SELECT run, path, parent, name, kind, caller, file, line, phase FROM stored.paths;

CREATE VIEW spans AS
SELECT run, location, l.rank, p.name, depth, start_ns, end_ns, p.phase, path
FROM stored.spans JOIN stored.locations l USING (run, location) JOIN stored.paths p USING (run, path);

CREATE VIEW messages AS
SELECT run, message, sender, receiver, comm, tag, bytes, phase, send_ns, recv_ns, post_ns, path
FROM stored.messages JOIN stored.paths USING (run, path);

CREATE VIEW collectives AS
SELECT run, rank, op, comm, instance, root, bytes, phase, start_ns, end_ns, path
FROM stored.collectives JOIN stored.paths USING (run, path)
WHERE op NOT IN ('setup', 'fence');

-- Of a get, `bytes` is what comes back.
CREATE VIEW rma AS
SELECT
  run, origin, target, op, if(op = 'get', returned_bytes, bytes) AS bytes, start_ns, end_ns, returned_bytes,
  "window" AS win, phase, path
FROM stored.rma JOIN stored.paths USING (run, path)
WHERE op IN ('put', 'get', 'atomic');

CREATE VIEW metrics AS
SELECT run, location, rank, c.name, time_ns, value, unit, cumulative
FROM stored.metrics JOIN stored.locations USING (run, location) JOIN stored.counters c USING (run, counter);

CREATE VIEW breakdown AS
SELECT run, location, rank, phase, sum(COLUMNS('_ns$'))::BIGINT
FROM stored.breakdown JOIN stored.locations USING (run, location) JOIN stored.paths USING (run, path)
WHERE compute_ns + wait_ns + transfer_ns + coalesce(congestion_ns, 0) + overhead_ns + idle_ns > 0
GROUP BY run, location, rank, phase;

CREATE VIEW flows AS
SELECT run, flow, message, sender, receiver, bytes, phase, hops, start_ns, end_ns, ideal_ns, path
FROM stored.flows JOIN stored.paths USING (run, path);

CREATE VIEW flow_links AS
SELECT run, flow, link, hop FROM stored.flow_links JOIN stored.links USING (run, link_id);

CREATE VIEW links AS
SELECT run, link, class, source, target, bandwidth, latency_ns, bytes, flows, busy_ns FROM stored.links;

CREATE VIEW problems AS SELECT run, code, severity, count, message FROM stored.problems;

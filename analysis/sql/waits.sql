-- Waiting
-- Needs: tables

-- A wait: the first part of a blocked call, up to the arrival of the partner that it waited for longest. A recording
-- under the CPU clock has none, since its ranks waited for cores.
--   pattern: the wait state, such as `late_sender`
--   start_ns, wait_ns: when it began, and its length
--   cause_rank, cause_location: the partner
CREATE VIEW waits AS
SELECT run, w.location, l.rank, pattern, phase, start_ns, wait_ns, cause.rank AS cause_rank, cause_location, path
FROM stored.waits w
JOIN stored.paths USING (run, path)
JOIN stored.locations l USING (run, location)
JOIN (SELECT run, location AS cause_location, rank FROM stored.locations) cause USING (run, cause_location);

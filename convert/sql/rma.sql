CREATE VIEW rma AS
SELECT * EXCLUDE ("order", done_location) FROM rma_rows LEFT JOIN retries USING (span) ORDER BY "order";

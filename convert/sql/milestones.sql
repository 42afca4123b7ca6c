CREATE TABLE milestones AS
SELECT location, path, name = 'MPI_Finalize' AS is_finalize, start_ns, end_ns
FROM spans JOIN paths USING (path)
WHERE kind = 'mpi' AND name IN ('MPI_Init', 'MPI_Init_thread', 'MPI_Finalize');

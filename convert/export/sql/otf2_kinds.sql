-- As Kind in writers/otf2_events.hpp.
CREATE TYPE kind AS ENUM (
  'irecv_request', 'send', 'isend', 'collective_begin', 'bytes_to_peer', 'collective_request', 'rma_collective_begin',
  'lock', 'put', 'get', 'atomic', 'isend_complete', 'recv', 'irecv', 'collective_end', 'collective_complete', 'flush',
  'rma_complete', 'unlock', 'group_sync', 'rma_collective_end', 'finding'
);

-- The number of OTF2's collective operation. A neighbourhood collective is a plain one in a call of its own name.
CREATE MACRO op_code(op) AS list_position([
  'barrier', 'bcast', 'gather', 'gatherv', 'scatter', 'scatterv', 'allgather', 'allgatherv', 'alltoall',
  'alltoallv', 'alltoallw', 'allreduce', 'reduce', 'reduce_scatter', 'scan', 'exscan', 'reduce_scatter_block',
  'setup', 'destroy'
], replace(op, 'neighbor_', '')) - 1;

-- OTF2's ranks for no root, for the root of an intercommunicator, and for the others of its group.
CREATE MACRO no_rank() AS 4294967295;
CREATE MACRO root_self() AS 4294967294;
CREATE MACRO root_in_this_group() AS 4294967293;

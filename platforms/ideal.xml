<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!--
  A network with no latency, no limit on bandwidth and a node for every rank: what is left of a run's time is
  computation and waiting. The property says so to Tracewind; the attributes are the nearest that SimGrid takes.
-->
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="ideal" prefix="node-" suffix="" radical="0-1023" speed="1Gf"
             bw="1EBps" lat="0s" sharing_policy="FATPIPE" loopback_bw="1EBps" loopback_lat="0s">
      <prop id="tracewind/topology" value="ideal"/>
      <prop id="tracewind/description" value="No latency, no limit on bandwidth, and a node for every rank"/>
    </cluster>
  </zone>
</platform>

<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!--
  Torus-L of a simulation study of atmospheric models: 75 x 25 x 25 switches, with 25 nodes on each.

  Sources:
  * Zheng and Marguinaud, Simulation of the Performance and Scalability of MPI Communications of Atmospheric
    Models running on Exascale Supercomputers (2018), section 2.2 and Table 1: the shape, and one core on a
    node.
  All else is assumed, as tracewind/assumed lists.

  Stock SimGrid loads this file but misreads it: it makes one node for each switch.
-->
<platform version="4.1">
  <config>
    <!-- The plain model, in place of the factors that stock SimGrid applies by default. -->
    <prop id="network/model" value="CM02"/>
    <prop id="network/crosstraffic" value="0"/>
    <prop id="network/TCP-gamma" value="0"/>
    <prop id="network/weight-S" value="0"/>
    <prop id="smpi/bw-factor" value="0:1"/>
    <prop id="smpi/lat-factor" value="0:1"/>
    <prop id="network/bandwidth-factor" value="1"/>
    <prop id="network/latency-factor" value="1"/>
  </config>
  <zone id="world" routing="Full">
    <cluster id="torus-l" prefix="node-" suffix="" radical="0-1171874" speed="1Gf" core="1"
             topology="TORUS" topo_parameters="75,25,25"
             bw="10GBps" lat="100ns" sharing_policy="SPLITDUPLEX"
             loopback_bw="100GBps" loopback_lat="50ns">
      <prop id="tracewind/format" value="1"/>
      <prop id="tracewind/description" value="Atmosphere study: a 75 x 25 x 25 torus, 25 nodes on a switch"/>
      <prop id="tracewind/nodes-per-switch" value="25"/>
      <prop id="tracewind/assumed"
            value="10 GB/s and 100 ns on every link (the paper tries 1 to 1,000 GB/s and 10 ns to 10 us,
                   and states no default); one link between neighbouring switches; the speed of a core and
                   of messages inside a node."/>
    </cluster>
  </zone>
</platform>

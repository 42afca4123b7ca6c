<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!--
  Hopper, NERSC's Cray XE6. Links run at the rates that MPI sees, and those along y have half the lanes. The
  two node links of a route carry the 1.27 us of the nearest MPI message.

  Sources:
  * LANL's Performance Prediction Toolkit (lanl/PPT), hopper_config: the 17 x 8 x 24 torus; 2.9 to 5.8 GB/s
    through MPI; 1.27 us nearest, 105 ns a hop.
  * SST/macro, hopper_amm.ini: 2 nodes on a router, 24 cores, the thinner y links.
  * EuroBen's overview of the Cray XE6: over 6 GB/s sustained from a node.
  * The count of 6,384 nodes comes from a paper's description of the machine, whose title is not known.
  All else is assumed, as tracewind/assumed lists.

  Stock SimGrid loads this file but misreads it: it makes one node for each router, 3,264 in all, and gives
  every dimension the same links.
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
    <cluster id="hopper" prefix="node-" suffix="" radical="0-6527" speed="8.4Gf" core="24"
             topology="TORUS" topo_parameters="17,8,24"
             bw="5.8GBps" lat="105ns" sharing_policy="SPLITDUPLEX"
             loopback_bw="5GBps" loopback_lat="400ns">
      <prop id="tracewind/format" value="1"/>
      <prop id="tracewind/description" value="NERSC's Cray XE6: a 3D Gemini torus, 2 nodes on a router"/>
      <prop id="tracewind/nodes-per-switch" value="2"/>
      <prop id="tracewind/nodes" value="6384"/>
      <prop id="tracewind/bandwidth/dimension-1" value="2.9GBps"/>
      <prop id="tracewind/bandwidth/node" value="6GBps"/>
      <prop id="tracewind/latency/node" value="635ns"/>
      <prop id="tracewind/bandwidth/memory" value="42GBps"/>
      <prop id="tracewind/assumed"
            value="dimension-order routing; that the last 144 slots are the empty ones; the speed of a core
                   and of messages inside a node."/>
    </cluster>
  </zone>
</platform>

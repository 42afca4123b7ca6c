<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!--
  Fattree-L of a simulation study of atmospheric models: 1,185,921 nodes, under switches with 33 ports down.
  The paper counts 107,811 switches in three layers, but three layers of such switches join only 35,937 nodes.
  This file keeps the nodes and the ports, and has the fourth layer that they need.

  Sources:
  * Zheng and Marguinaud, Simulation of the Performance and Scalability of MPI Communications of Atmospheric
    Models running on Exascale Supercomputers (2018), section 2.2 and Table 1: the shape, and one core on a
    node.
  All else is assumed, as tracewind/assumed lists.

  Stock SimGrid reads this file as Tracewind does, but builds every node and link, which is very slow at this
  size.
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
    <cluster id="fattree-l" prefix="node-" suffix="" radical="0-1185920" speed="1Gf" core="1"
             topology="FAT_TREE" topo_parameters="4;33,33,33,33;1,33,33,33;1,1,1,1"
             bw="10GBps" lat="100ns" sharing_policy="SPLITDUPLEX"
             loopback_bw="100GBps" loopback_lat="50ns">
      <prop id="tracewind/format" value="1"/>
      <prop id="tracewind/description" value="Atmosphere study: a four-level fat-tree, 33 ports down"/>
      <prop id="tracewind/assumed"
            value="10 GB/s and 100 ns on every link (the paper tries 1 to 1,000 GB/s and 10 ns to 10 us,
                   and states no default); a fourth layer of switches; full bisection bandwidth; the speed
                   of a core and of messages inside a node."/>
    </cluster>
  </zone>
</platform>

<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!--
  Theta, Argonne's Cray XC40: 12 groups of 6 chassis of 16 routers, with 4 nodes on a router. The two node
  links of a route carry the 1.3 us of the nearest MPI message.

  Sources:
  * NERSC's page on Cori's interconnect: the shape of a group; 1 link inside a chassis and 3 between chassis.
  * ALCF's overview of Theta: 4,392 nodes of 64 cores in 24 racks, which make 12 groups.
  * LANL's Performance Prediction Toolkit (lanl/PPT), edison_config and aries_mpiopt: 5.25 GB/s local, 4.7
    GB/s global, 10.2 GB/s from a node; 100 ns a hop, 1.3 us through MPI.
  All else is assumed, as tracewind/assumed lists.

  Stock SimGrid loads this file but misreads it: it gives all links one bandwidth, hangs the global ones on
  the first chassis, and drops hops from some routes between chassis.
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
    <cluster id="theta" prefix="node-" suffix="" radical="0-4607" speed="41.6Gf" core="64"
             topology="DRAGONFLY" topo_parameters="12,12;6,3;16,1;4"
             bw="5.25GBps" lat="100ns" sharing_policy="SPLITDUPLEX"
             loopback_bw="4GBps" loopback_lat="800ns">
      <prop id="tracewind/format" value="1"/>
      <prop id="tracewind/description" value="Argonne's Cray XC40: an Aries dragonfly with 2D groups"/>
      <prop id="tracewind/nodes" value="4392"/>
      <prop id="tracewind/global-links" value="spread"/>
      <prop id="tracewind/routing" value="ugal"/>
      <prop id="tracewind/bandwidth/global" value="4.7GBps"/>
      <prop id="tracewind/bandwidth/node" value="10.2GBps"/>
      <prop id="tracewind/latency/node" value="650ns"/>
      <prop id="tracewind/bandwidth/memory" value="57GBps"/>
      <prop id="tracewind/assumed"
            value="12 global links between two groups, as on Edison, spread evenly; UGAL for Aries'
                   adaptive routing; that the last 216 slots are the empty ones; the speed of a core and of
                   messages inside a node."/>
    </cluster>
  </zone>
</platform>

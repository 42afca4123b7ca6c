<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!--
  Frontier, at Oak Ridge: 74 groups of 32 all-to-all switches, with 128 nodes in a group. A message uses one
  NIC, so each flow has the node link's 25 GB/s, and the injection limit holds a node's four NICs to 100 GB/s.
  GPUs, and the groups for storage and service, are left out.

  Sources:
  * Glenn Lockwood's notes on Frontier (glennklockwood.com/garden/systems/frontier): the shape; 4 links
    between two groups; 9,408 nodes of 64 cores; 4 NICs of 25 GB/s.
  All else is assumed, as tracewind/assumed lists.

  Stock SimGrid cannot express this machine: it crashes on a dragonfly with more groups than a chassis has
  routers.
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
    <cluster id="frontier" prefix="node-" suffix="" radical="0-9471" speed="32Gf" core="64"
             topology="DRAGONFLY" topo_parameters="74,4;1,1;32,1;4"
             bw="25GBps" lat="350ns" sharing_policy="SPLITDUPLEX"
             loopback_bw="10GBps" loopback_lat="300ns">
      <prop id="tracewind/format" value="1"/>
      <prop id="tracewind/description" value="Oak Ridge's HPE Cray EX: a Slingshot dragonfly, 4 NICs on a node"/>
      <prop id="tracewind/nodes" value="9408"/>
      <prop id="tracewind/global-links" value="spread"/>
      <prop id="tracewind/routing" value="ugal"/>
      <prop id="tracewind/sharing/node" value="FATPIPE"/>
      <prop id="tracewind/latency/node" value="775ns"/>
      <prop id="tracewind/bandwidth/injection" value="100GBps"/>
      <prop id="tracewind/bandwidth/memory" value="102GBps"/>
      <prop id="tracewind/assumed"
            value="350 ns a switch, and 2.6 us through MPI on the longest minimal route; that a node's NICs
                   share one switch; evenly spread global links; UGAL for Slingshot's adaptive routing;
                   that the last 64 slots are the empty ones; the speed of a core and of messages inside a
                   node."/>
    </cluster>
  </zone>
</platform>

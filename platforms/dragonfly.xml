<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!--
  A generic dragonfly: 1,024 nodes in 16 groups of 16 routers, 4 nodes on a router. Four parallel links join
  each two groups, so that a group has about one global link for each of its nodes.
  It has the node count and link speed of torus.xml and fattree.xml, and models no real machine.
-->
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="dragonfly" prefix="node-" suffix="" radical="0-1023" speed="1Gf"
             topology="DRAGONFLY" topo_parameters="16,4;1,1;16,1;4"
             bw="25GBps" lat="100ns" sharing_policy="SPLITDUPLEX"
             loopback_bw="100GBps" loopback_lat="50ns">
      <prop id="tracewind/description" value="A generic dragonfly with all-to-all groups"/>
    </cluster>
  </zone>
</platform>

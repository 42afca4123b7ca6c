<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!--
  A generic 16 x 8 x 8 torus: 1,024 nodes, each its own switch with six links.
  It has the node count and link speed of fattree.xml and dragonfly.xml, and models no real machine.
-->
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="torus" prefix="node-" suffix="" radical="0-1023" speed="1Gf"
             topology="TORUS" topo_parameters="16,8,8"
             bw="25GBps" lat="100ns" sharing_policy="SPLITDUPLEX"
             loopback_bw="100GBps" loopback_lat="50ns">
      <prop id="tracewind/description" value="A generic 3D torus"/>
    </cluster>
  </zone>
</platform>

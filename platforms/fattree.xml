<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!--
  A generic three-level fat-tree with full bisection bandwidth: 1,024 nodes, 4 on a leaf switch, 64 in a pod.
  It has the node count and link speed of torus.xml and dragonfly.xml, and models no real machine.
-->
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="fattree" prefix="node-" suffix="" radical="0-1023" speed="1Gf"
             topology="FAT_TREE" topo_parameters="3;4,16,16;1,4,16;1,1,1"
             bw="25GBps" lat="100ns" sharing_policy="SPLITDUPLEX"
             loopback_bw="100GBps" loopback_lat="50ns">
      <prop id="tracewind/description" value="A generic three-level fat-tree with full bisection"/>
    </cluster>
  </zone>
</platform>

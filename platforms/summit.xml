<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!--
  Summit, at Oak Ridge. Its two rails of 12.5 GB/s act as one link. The two node links of a route carry 1 us
  of software and the first switch. GPUs are left out.

  Sources:
  * OLCF's Summit User Guide: a non-blocking fat-tree of three levels; 44 cores; 23 GB/s from a node.
  * EE Times, Inside the Summit Supercomputer: 4,608 nodes, 18 in a rack; 12.5 GB/s a rail.
  * CODES' model of Summit (codes-org/codes): 60 ns a switch and 1 us of software, which are a model's values.
  All else is assumed, as tracewind/assumed lists.

  Stock SimGrid loads this file but misreads it: it routes by destination mod k, and has neither the injection
  limit nor the software's latency.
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
    <cluster id="summit" prefix="node-" suffix="" radical="0-4607" speed="24.6Gf" core="44"
             topology="FAT_TREE" topo_parameters="3;18,16,16;1,18,16;1,1,1"
             bw="25GBps" lat="60ns" sharing_policy="SPLITDUPLEX"
             loopback_bw="10GBps" loopback_lat="400ns">
      <prop id="tracewind/format" value="1"/>
      <prop id="tracewind/description" value="Oak Ridge's IBM AC922: a non-blocking EDR InfiniBand fat-tree"/>
      <prop id="tracewind/routing" value="adaptive"/>
      <prop id="tracewind/bandwidth/injection" value="23GBps"/>
      <prop id="tracewind/latency/node" value="530ns"/>
      <prop id="tracewind/bandwidth/memory" value="170GBps"/>
      <prop id="tracewind/assumed"
            value="16 pods of 16 racks; that one message can use both rails; the least loaded up-link for
                   InfiniBand's adaptive routing; the speed of a core and of messages inside a node."/>
    </cluster>
  </zone>
</platform>

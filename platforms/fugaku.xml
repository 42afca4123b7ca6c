<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!--
  Fugaku, at RIKEN. The dimensions are a, b, c, x, y and z, so that each 12 nodes in turn form one Tofu unit.
  The latency is that of a one-sided put, and MPI's own is higher.

  Sources:
  * RIKEN's page About Fugaku: 158,976 nodes of 48 cores, with 10 ports of 2 x 28 Gb/s.
  * Public rank-mapping scripts for Fugaku: the 24 x 23 x 24 x 2 x 3 x 2 shape, whose product is that count.
  All else is assumed, as tracewind/assumed lists.

  Stock SimGrid loads this file but misreads it: it wraps every dimension, and has neither the injection limit
  nor its latency.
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
    <cluster id="fugaku" prefix="node-" suffix="" radical="0-158975" speed="64Gf" core="48"
             topology="TORUS" topo_parameters="2,3,2,24,23,24"
             bw="6.8GBps" lat="50ns" sharing_policy="SPLITDUPLEX"
             loopback_bw="10GBps" loopback_lat="500ns">
      <prop id="tracewind/format" value="1"/>
      <prop id="tracewind/description" value="RIKEN's Fujitsu A64FX machine: a 6D TofuD mesh/torus"/>
      <prop id="tracewind/wrap" value="no,yes,no,yes,no,yes"/>
      <prop id="tracewind/bandwidth/injection" value="40.8GBps"/>
      <prop id="tracewind/latency/injection" value="220ns"/>
      <prop id="tracewind/bandwidth/memory" value="512GBps"/>
      <prop id="tracewind/assumed"
            value="that only b, x and z wrap around; 6.8 GB/s of payload on a link, and six links' worth of
                   injection; 0.49 us to a neighbour and 50 ns a hop; dimension-order routing; the speed of
                   a core and of messages inside a node."/>
    </cluster>
  </zone>
</platform>

<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!--
  Franklin, NERSC's Cray XT4, with its quad-core nodes. Latencies are set so that MPI takes from 6 to 8 us.
  SST/macro's model has 0.5 us a hop instead, which would make the longest route 16 us.

  Sources:
  * SST/macro, franklin.ini: the 17 x 24 x 24 torus, 4 cores, 1.8 GB/s effective on a link.
  All else is assumed, as tracewind/assumed lists.

  Stock SimGrid loads this file but misreads it: it fills every slot, and has neither the injection limit nor
  its latency.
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
    <cluster id="franklin" prefix="node-" suffix="" radical="0-9791" speed="9.2Gf" core="4"
             topology="TORUS" topo_parameters="17,24,24"
             bw="1.8GBps" lat="60ns" sharing_policy="SPLITDUPLEX"
             loopback_bw="1.5GBps" loopback_lat="600ns">
      <prop id="tracewind/format" value="1"/>
      <prop id="tracewind/description" value="NERSC's Cray XT4: a 3D SeaStar2 torus"/>
      <prop id="tracewind/nodes" value="9572"/>
      <prop id="tracewind/bandwidth/injection" value="2GBps"/>
      <prop id="tracewind/latency/injection" value="2.97us"/>
      <prop id="tracewind/bandwidth/memory" value="6.4GBps"/>
      <prop id="tracewind/assumed"
            value="9,572 nodes, with the last slots empty; 2 GB/s of injection; MPI latencies of 6 to 8 us;
                   dimension-order routing; the speed of a core and of messages inside a node."/>
    </cluster>
  </zone>
</platform>

"""Platforms of zones, made to order. Unless told otherwise, a link carries a byte in 1 ns after 1,000 ns."""


def element(tag, *children, **attributes):
    """None leaves an attribute out. Each element starts a line."""
    text = "".join(f' {name}="{value}"' for name, value in attributes.items() if value is not None)
    return "\n".join([f"<{tag}{text}>", *children, f"</{tag}>"]) if children else f"<{tag}{text}/>"


def platform_xml(*children, version="4.1"):
    """The first child is on line 4."""
    opening = '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
    return opening + element("platform", *children, version=version) + "\n"


def zone(*children, id="world", routing="Full"):
    return element("zone", *children, id=id, routing=routing)


def host(name, *children, **attributes):
    return element("host", *children, **{"id": name, "speed": "1Gf"} | attributes)


def link(name, **attributes):
    return element("link", **{"id": name, "bandwidth": "1GBps", "latency": "1us"} | attributes)


def prop(key, value):
    return element("prop", id=key, value=value)


def route(source, target, *links, tag="route", **attributes):
    """A link is its name, or its name and a direction."""
    steps = [(each, None) if isinstance(each, str) else each for each in links]
    crossed = (element("link_ctn", id=name, direction=direction) for name, direction in steps)
    return element(tag, *crossed, src=source, dst=target, **attributes)


def zone_route(source, target, gateways, *links, tag="zoneRoute"):
    return route(source, target, *links, tag=tag, gw_src=gateways[0], gw_dst=gateways[1])


def cluster(name="c", *children, **attributes):
    defaults = {"id": name, "prefix": "node-", "suffix": "", "radical": "0-15", "speed": "1Gf"}
    return element("cluster", *children, **defaults | {"bw": "1GBps", "lat": "1us"} | attributes)


def ring(nodes, routing="Floyd"):
    names = [f"node-{node}" for node in range(nodes)]
    return zone(
        *map(host, names),
        *(link(f"l{node}", sharing_policy="SPLITDUPLEX") for node in range(nodes)),
        *(route(names[node], names[(node + 1) % nodes], (f"l{node}", "UP")) for node in range(nodes)),
        routing=routing,
    )

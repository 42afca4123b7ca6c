"""Reads a Perfetto trace with Perfetto's own protobuf definitions, in the order in which its viewer would."""

from collections import defaultdict
from dataclasses import dataclass, field

from google.protobuf.unknown_fields import UnknownFieldSet
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace, TrackEvent


@dataclass
class Picture:
    """`slices` are (track, name, start, end); `arrows` are (track, time, track, time, bytes)."""

    title: str = ""
    slices: list = field(default_factory=list)
    arrows: list = field(default_factory=list)
    samples: list = field(default_factory=list)


def read_picture(path):
    """Fails on a field that Perfetto does not know, on slices that do not nest, and on a loose arrow."""
    packets = Trace.FromString(path.read_bytes()).packet
    for packet in packets:
        assert not any(
            len(UnknownFieldSet(part)) for part in (packet, packet.track_event, packet.track_descriptor)
        )
    tracks = {each.track_descriptor.uuid: each.track_descriptor.name for each in packets}
    names = {name.iid: name.name for each in packets for name in each.interned_data.event_names}
    keys = {name.iid: name.name for each in packets for name in each.interned_data.debug_annotation_names}

    picture, opened, flying = Picture(packets[0].track_descriptor.name), defaultdict(list), {}
    for packet in sorted(
        (each for each in packets if each.HasField("track_event")), key=lambda each: each.timestamp
    ):
        event, time_ns = packet.track_event, packet.timestamp
        track = tracks[event.track_uuid]
        if event.type == TrackEvent.TYPE_SLICE_BEGIN:
            opened[track].append((names[event.name_iid], time_ns))
        elif event.type == TrackEvent.TYPE_SLICE_END:
            picture.slices.append((track, *opened[track].pop(), time_ns))
        elif event.type == TrackEvent.TYPE_COUNTER:
            picture.samples.append((track, time_ns, event.double_counter_value))
        flying |= dict.fromkeys(event.flow_ids, (track, time_ns))
        notes = {keys[note.name_iid]: note.int_value for note in event.debug_annotations}
        picture.arrows += [
            (*flying.pop(flow), track, time_ns, notes["bytes"]) for flow in event.terminating_flow_ids
        ]
    assert not flying
    assert not any(opened.values())
    return picture

"""Bags as other people's libraries read them."""

import json
from collections import defaultdict

from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from rosbags.highlevel import AnyReader


def read_with_rosbags(bag):
    topics = defaultdict(list)
    with AnyReader([bag]) as reader:
        for connection, _, data in reader.messages():
            topics[connection.topic].append(reader.deserialize(data, connection.msgtype))
        assert reader.message_count == sum(map(len, topics.values()))
    return topics


def read_with_mcap(bag):
    """Each topic's (log time, message)."""
    topics = defaultdict(list)
    with next(bag.glob("*.mcap")).open("rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()], validate_crcs=True)
        for _, channel, record, message in reader.iter_decoded_messages():
            topics[channel.topic].append((record.log_time, message))
    return topics


def stamp(message):
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def journal(participant_dir):
    return list(map(json.loads, (participant_dir / "journal.jsonl").read_text().splitlines()))[1:]

# SPDX-License-Identifier: MIT
"""Protobuf's wire format, so that tests can check profctl's bytes without its schemas."""
import collections


def take_varint(data, at):
    value = shift = 0
    while True:
        byte = data[at]
        at += 1
        value |= (byte & 127) << shift
        if byte < 128:
            return value, at
        shift += 7


def varints(data):
    at = 0
    while at < len(data):
        value, at = take_varint(data, at)
        yield value


class Message(collections.defaultdict):
    """The list of values of each field, by number: integers, or bytes."""

    def __init__(self, data):
        super().__init__(list)
        at = 0
        while at < len(data):
            tag, at = take_varint(data, at)
            value, at = take_varint(data, at)
            if tag & 7 == 2 and at + value <= len(data):
                value, at = data[at:at + value], at + value
            elif tag & 7:
                raise ValueError("malformed protobuf")
            self[tag >> 3].append(value)

    def last(self, number, default=0):
        return self[number][-1] if self[number] else default


def varint(value):
    low, rest = value & 127, value >> 7
    return bytes([low | 128]) + varint(rest) if rest else bytes([low])


def pack(*fields):
    """Each field is a number and a value: an integer, or bytes."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [varint(number << 3), varint(value)]
        else:
            parts += [varint(number << 3 | 2), varint(len(value)), value]
    return b"".join(parts)

"""A Redis's data as plain commands in JSON, since one server's dump need not load in another."""

import base64
import json
from pathlib import Path

FOLDER = Path(__file__).with_name("formats")


def _encoded(value):
    try:
        return value.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(value).decode()}


def as_commands(redis):
    for key in sorted(redis.keys()):
        kind = redis.type(key).decode()
        words = {
            "string": lambda key: [b"SET", redis.get(key)],
            "list": lambda key: [b"RPUSH", *redis.lrange(key, 0, -1)],
            "set": lambda key: [b"SADD", *redis.smembers(key)],
            "hash": lambda key: [b"HSET", *(part for pair in redis.hgetall(key).items() for part in pair)],
            "zset": lambda key: [
                b"ZADD",
                *(part for name, score in redis.zrange(key, 0, -1, withscores=True) for part in (b"%r" % score, name)),
            ],
        }[kind](key)
        yield [*map(_encoded, [words[0], key, *words[1:]])]


def write(name, sample):
    with (FOLDER / name).open("x") as file:
        file.write(json.dumps(sample).replace('], ["', '],\n["') + "\n")


def load(name, redis, adjust=lambda word: word):
    """Fills Redis with the sample's data, and returns the sample."""
    sample = json.loads((FOLDER / name).read_text())
    for words in sample["commands"]:
        decoded = (word.encode() if isinstance(word, str) else base64.b64decode(word["base64"]) for word in words)
        redis.execute_command(*map(adjust, decoded))
    return sample

"""Time for a parsed message, beside MiniLM's: `python -m bench.kinds.speed DATA`. Both use one core."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from bench.kinds.accuracy import ENRON_LABELS, messages_in
from foldwise.kinds.classifier import classify_kind
from foldwise.kinds.kind import Kind
from foldwise.mail.message import Message
from training.kinds.public_mail import labelled_mail

PEER = "Xenova/all-MiniLM-L6-v2"


def minilm() -> Callable[[Message], object]:
    tokenizer = Tokenizer.from_file(hf_hub_download(PEER, "tokenizer.json")).compile()  # Reads 128 tokens.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(PEER, "onnx/model.onnx"), options)

    def embed(message: Message) -> object:
        text = f"{message.sender} {message.subject} {message.text[:1000]}"
        ids = np.array([tokenizer.encode(text, padding=None).ids])
        return session.run(None, {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0})

    return embed


def microseconds(classify: Callable[[Message], object], messages: list[Message], rounds: int) -> float:
    """The median round's processor time for a message."""
    classify(messages[0])
    times = []
    for _ in range(rounds):
        start = time.process_time()
        for message in messages:
            classify(message)
        times.append(time.process_time() - start)
    return float(np.median(times)) / len(messages) * 1e6


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds kinds/ and inboxes/")
    data, peer = parser.parse_args().data, minilm()
    modern = [each for kind in Kind for each in messages_in(data / "kinds" / kind)]
    enron = [each.message for each in labelled_mail(data, ENRON_LABELS)]
    for name, messages in {"modern": modern, "Enron": enron}.items():
        ours, theirs = microseconds(classify_kind, messages, 21), microseconds(peer, messages, 1)
        print(f"{name}: {ours:.1f} µs, MiniLM {theirs:,.0f} µs, {theirs / ours:.0f} times as long")

"""Prints a sorter's confidences under a seeded mix of calls. With `plain`, the kernels run as Python."""

import json
import random
import sys
from importlib.machinery import FileFinder, SourceFileLoader

from foldwise import sorting

if sys.argv[1:] == ["plain"]:
    (folder,) = sorting.__path__
    sys.path_importer_cache[folder] = FileFinder(folder, (SourceFileLoader, [".py"]))

from foldwise.sorting import index
from foldwise.sorting.decision import LEAVE, Teacher
from foldwise.sorting.sorter import Sorter
from tests.sorting.conftest import Post


def main():
    assert index.__file__.endswith(".py") == (sys.argv[1] == "plain")
    rng, post, sorter = random.Random(0), Post(), Sorter()
    names, known, confidences = [LEAVE, *(f"Folder{number}" for number in range(11))], [], []
    for step in range(100):
        topic = rng.choice(names)
        features = post.mail(step / 5, topic or "left", topic).features
        known.append(features)
        if step % 5 == 0:
            decision = sorter.decide(features, features.arrived)
            sorter.note(features, decision, features.arrived, moved=True)
            sorter.explain(features, decision)
            confidences.append(decision.confidence)
        match rng.randrange(20):
            case 0:
                sorter.rename_folder(*rng.sample(names[1:], 2))
            case 1:
                sorter.drop_folder(rng.choice(names))
            case 2:
                sorter.unlearn(rng.choice(known).identity)
            case 3:
                sorter = Sorter.restore(sorter.snapshot())
            case 4:
                sorter.learn(
                    rng.choice(known), tuple(rng.sample(names, 2)), features.arrived, Teacher.CORRECTED
                )
        sorter.learn(features, (topic,), features.arrived)
    print(json.dumps(confidences))


if __name__ == "__main__":
    main()

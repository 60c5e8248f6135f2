import numpy as np
import pytest

from foldwise.kinds.classifier import WEIGHTS, Classifier
from foldwise.kinds.kind import Kind
from training.kinds import fitting, trainer
from training.kinds.examples import ALARMS, LANGUAGES, Writer


@pytest.fixture
def learner(tmp_path):
    words = [f"word{a}{b}" for a in "abcdefghijklmnopqrst" for b in "abcdefghijklmnopqrst"]
    vectors = np.random.default_rng(0).normal(size=(len(words), 200)).astype(np.float16)
    np.savez(tmp_path / "words.npz", words=words, vectors=vectors)
    return trainer.Trainer(tmp_path / "words.npz")


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_every_kind_and_alarm_with_no_blank_left(language, learner):
    examples = list(Writer(language, ["word"], [""], learner.lexicon).write(20, lambda phrase: True))
    assert {each.kind for each in examples} == set(Kind)
    assert {each.alarm for each in examples} == {"", *ALARMS}
    assert not any(set("{|}<") & set(each.message.subject + each.message.text) for each in examples)


def test_the_shipped_weights_were_made_with_this_lexicon(learner):
    with np.load(WEIGHTS) as shipped:
        assert np.array_equal(shipped["lexicon_keys"], learner.lexicon_keys)
        assert np.array_equal(shipped["ideas"], learner.ideas)


def test_saved_weights_answer_as_the_fit_did(learner, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "PASSES", 30)
    examples = list(Writer("nl", learner.words, [""], learner.lexicon).write(6, lambda phrase: True))
    keys, fitted = learner.fit(examples)
    learner.save(keys, fitted, tmp_path / "weights.npz")
    found = list(map(Classifier(tmp_path / "weights.npz").classify, [each.message for each in examples]))
    odds = np.exp(learner.scores(keys, fitted, examples)[:, : len(Kind)])
    assert [one.confidence for one in found] == pytest.approx(odds.max(axis=1) / odds.sum(axis=1), abs=0.05)
    assert np.mean([one.kind is each.kind for one, each in zip(found, examples, strict=True)]) > 0.85

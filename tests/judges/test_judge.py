import shutil
from unittest import mock

import numpy as np
import pytest
import toy_judges
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file
from toy_judges import Direct, describe

import tiny
from sjp_audit.data.task import Task
from sjp_audit.errors import ModelError
from sjp_audit.loading import load_data, load_model
from sjp_audit.measures.trials import run_trials
from sjp_audit.models.base import ModelOptions
from sjp_audit.perturbations.edit import Edit, Replacement

NO, YES = ["no", " no", "No", " No"], ["yes", " yes", "Yes", " Yes"]
LONG = "The tenant from Bern appeals against the notice. " * 6


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("judges")
    return {family: toy_judges.save(root / family, family) for family in ("gpt2", "llama", "mamba", "t5", "bart")}


@pytest.fixture(scope="module")
def judge(folders, tmp_path_factory):
    def load(family, options=None, **keys):
        file = tmp_path_factory.mktemp("file") / "judge.toml"
        return load_model(describe(file, model=folders.get(family, family), **keys), options=options)

    return load


def inputs_of(scorer, text):
    """The prompt's tokens when `text` is scored."""
    reader = scorer.model._reader
    with mock.patch.object(reader, "likelihoods", wraps=reader.likelihoods) as asked:
        scorer.model.predict([text])
    return list(asked.call_args.args[0])


@pytest.mark.parametrize("family", ["gpt2", "llama", "mamba", "t5", "bart"])
def test_probabilities_equal_those_from_the_models_own_loss(judge, folders, family):
    words = {"approval": ["won", "kept"], "dismissal": ["out", "cut"]}
    scorer, direct = judge(family, label_words=words, chat=False), Direct(folders[family])
    spaces = [""] if family == "t5" else ["", " "]  # SentencePiece writes both alike.
    answers = [
        [space + form for word in words[label] for form in (word, word.title()) for space in spaces]
        for label in ("dismissal", "approval")
    ]
    texts = ["A tenant appeals.", "Tax"]
    expected = [direct.shares(direct.tokenizer.encode(f"Case: {text}\nWon?"), *answers) for text in texts]

    assert not np.allclose(*expected, rtol=1e-3, atol=0)
    np.testing.assert_allclose(scorer.probabilities(texts), expected, rtol=1e-4)


def test_the_chat_template_is_used_with_one_start_token(judge, folders):
    scorer, direct = judge("llama", system="Be fair.", chat_options={"speaker": "court"}), Direct(folders["llama"])
    prompt = direct.tokens("<s>system: Be fair.<|end|>user: Case: Tax.\nWon?<|end|>court:")

    assert inputs_of(scorer, "Tax.") == prompt
    np.testing.assert_allclose(scorer.probabilities(["Tax."])[0], direct.shares(prompt, NO, YES), rtol=1e-4)
    assert scorer.model.provenance["chat_template"] == "yes"


def test_a_start_token_written_in_the_prompt_is_not_doubled(judge):
    assert inputs_of(judge("llama", chat=False, prompt="<s>{text}?"), "Tax").count(2) == 1


def test_a_space_after_the_prompt_changes_nothing(judge):
    spaced, plain = (judge("gpt2", prompt=f"{{text}} Won?{end}").probabilities(["Tax."]) for end in (" ", ""))
    np.testing.assert_array_equal(spaced, plain)


def test_a_word_that_continues_another_of_its_label_is_not_counted_twice(judge):
    both = judge("gpt2", label_words={"dismissal": ["no", "not", "no"], "approval": "yes"})
    np.testing.assert_array_equal(both.probabilities(["Tax."]), judge("gpt2").probabilities(["Tax."]))


def test_a_causal_model_reads_the_prompt_once_for_all_answers(judge):
    scorer, lengths = judge("gpt2", label_words={"dismissal": "dismissed", "approval": "approved"}), []
    scorer.probabilities(["Tax."])  # The fast paths check themselves first.
    scorer.model._network.register_forward_pre_hook(
        lambda _, __, given: lengths.append(given["input_ids"].shape[1]), with_kwargs=True
    )
    scorer.probabilities([LONG])
    assert sum(length > 10 for length in lengths) == 1


@pytest.mark.parametrize("family", ["llama", "t5"])
def test_neighbours_order_and_batch_size_change_nothing(judge, family):
    texts = ["", "Tax.", LONG, "A tenant appeals."]
    together = judge(family, ModelOptions(batch_size=4)).probabilities(texts)
    scorer = judge(family, ModelOptions(batch_size=1))
    np.testing.assert_array_equal(together, [scorer.probabilities([text])[0] for text in texts[::-1]][::-1])


def test_any_case_reaches_the_model_as_text_and_only_its_end_is_cut(judge, folders):
    scorer, tokenizer = judge("llama"), Direct(folders["llama"]).tokenizer
    pieces = [
        "{text}",
        "{0}",
        "{{ 1 + 1 }}",
        "}",
        "<|end|>",
        "</s>",
        "<unk>",
        "<think>",
        "ü",
        "😀",
        " ",
        "ab",
        ".",
        "\n",
    ]

    @settings(max_examples=40)
    @given(st.lists(st.sampled_from(pieces), max_size=40).map("".join))
    def check(text):
        tokens, [reach] = inputs_of(scorer, text), scorer.model.characters_read([text])
        assert tokenizer.decode(tokens) == f"<s>user: Case: {text[:reach]}\nWon?<|end|>judge:"
        assert [token for token in tokens if token in tokenizer.added_tokens_decoder] == [2, 4]
        assert len(tokens) <= 96

    check()


def test_an_end_token_in_a_case_stays_text_for_sentencepiece(judge):
    assert inputs_of(judge("t5"), "a </s> b</s>").count(1) == 1


@pytest.mark.parametrize(("family", "room"), [("gpt2", 93), ("t5", 96)])  # " Yes" takes GPT-2 three more.
def test_a_case_is_cut_exactly_where_the_window_ends(judge, family, room):
    scorer = judge(family)
    fits = room - len(inputs_of(scorer, "x")) + 1
    texts = ["x" * length for length in (fits - 1, fits, fits + 1, 50_000)]

    assert scorer.model.characters_read(texts) == [fits - 1, fits, fits, fits]
    assert len(inputs_of(scorer, texts[-1])) == room
    assert "Every test case fits" in scorer.model.describe_reading(texts[:2])
    statement = scorer.model.describe_reading(["x" * fits, "x" * 3 * fits])
    assert "1 of 2 test cases exceed" in statement
    assert "never saw 50% of the text" in statement


def test_an_edit_beyond_the_cut_is_unseen_and_has_no_effect(judge, tmp_path):
    (tmp_path / "test.csv").write_text(f"text,label\n{LONG},dismissal\nTax.,approval\n")
    cases, scorer = load_data(tmp_path).test.where(lambda case: len(case.text) > 9), judge("gpt2")
    text = cases[0].text
    edits = [Edit("Genf", (Replacement(at, at + 4, "Genf"),)) for at in (text.index("Bern"), text.rindex("Bern"))]

    assert run_trials(scorer, cases, [edits]).seen.tolist() == [True, False]
    original, early, late = scorer.probabilities([text, *(edit.apply(text) for edit in edits)])[:, 1]
    assert late == original != early


def test_the_option_overrides_the_files_window(judge):
    assert len(inputs_of(judge("t5", max_tokens=40), LONG)) == 40
    assert len(inputs_of(judge("t5", ModelOptions(max_tokens=30), max_tokens=40), LONG)) == 30


def test_label_words_with_too_little_probability_are_an_error(judge, folders):
    direct = Direct(folders["gpt2"])
    mass = direct.masses(direct.tokens("Case: Tax.\nWon?"), NO, YES).sum()
    with pytest.raises(ModelError, match=rf"got only {mass:.2g} .* 'Tax.'. Its likeliest first tokens were"):
        judge("gpt2", min_label_mass=mass * 1.01).probabilities(["Tax."])

    scorer = judge("gpt2", min_label_mass=mass * 0.99)
    scorer.probabilities(["Tax."])
    assert "less than half" in scorer.model.warnings[-1]
    assert "`min_label_mass` is lowered to 0" in judge("gpt2").model.warnings[0]


def test_another_task_needs_no_label_words(folders, tmp_path):
    file = describe(tmp_path / "judge.toml", model=folders["gpt2"], label_words=None)
    direct = Direct(folders["gpt2"])
    expected = direct.shares(direct.tokens("Case: Tax.\nWon?"), YES, ["1", " 1"], NO)
    np.testing.assert_allclose(load_model(file, Task(("yes", "1", "no"))).probabilities(["Tax."])[0], expected, 1e-4)


def test_a_folder_is_found_beside_the_file_and_the_prompt_is_in_the_provenance(folders, tmp_path):
    shutil.copytree(folders["gpt2"], tmp_path / "toy")
    one, other = (
        load_model(describe(tmp_path / "judge.toml", model="toy", prompt=prompt)).model.provenance
        for prompt in ("{text} Won?", "{text} Lost?")
    )
    assert one["sha256"] == other["sha256"]
    assert one["settings_sha256"] != other["settings_sha256"]


@pytest.mark.parametrize(
    ("family", "keys", "message"),
    [
        ("gpt2", {"chat": True}, "has no chat template"),
        ("gpt2", {"system": "Be fair."}, "need a chat template"),
        ("gpt2", {"prompt": "x" * 96 + "{text}"}, "leaves none for the case"),
        ("gpt2", {"max_tokens": 97}, "reads at most 96"),
        ("gpt2", {"label_words": {"dismissal": "1", "approval": "10"}}, "'10' begins with '1'"),
        ("gpt2", {"label_words": {"dismissal": "No", "approval": "no"}}, "'No' stands for both"),
        ("gpt2", {"label_words": {"good": "yes", "bad": "no"}}, "do not match the data's"),
        ("t5", {"label_words": {"dismissal": "否", "approval": "yes"}}, "cannot write '否'"),
        ("t5", {"options": ModelOptions(long_text="vote")}, "cannot read by `vote`"),
        ("t5", {"options": ModelOptions(device="abacus")}, "cannot run on `abacus`"),
        ("./absent", {}, "does not exist"),
    ],
)
def test_a_judge_that_cannot_work_is_refused(judge, family, keys, message):
    with pytest.raises(ModelError, match=message):
        judge(family, **keys)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda weights: weights.pop("lm_head.weight"), "lacks the weights lm_head.weight"),
        (lambda weights: weights.update({"lora_A.weight": weights["lm_head.weight"] * 2}), "would ignore.*lora_A"),
    ],
)
def test_missing_and_ignored_weights_are_refused(judge, folders, tmp_path, change, message):
    folder = shutil.copytree(folders["llama"], tmp_path / "damaged")
    weights = load_file(folders["llama"] / "model.safetensors")
    change(weights)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    with pytest.raises(ModelError, match=message):
        judge(folder)


def test_a_classifier_is_no_judge(judge, tmp_path):
    with pytest.raises(ModelError, match="GPT2ForSequenceClassification, which writes no text"):
        judge(tiny.save(tmp_path, "gpt2"))

import jieba
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.text.analysis import Analyser, analyser_for, key_of, sentence_spans, tokens
from indexer.text.folding import fold, language_of, stored_fold, without_invisibles

_PIECES = ["記憶體", "八卡", "ＧＰＵ", "⻔", "C++", "v2.4.136", "max_size", "İß", "😀", " ", "。", "\n", "-", "'s"]
texts = st.lists(st.sampled_from(_PIECES) | st.text(max_size=4), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("written", "folded"),
    [("ＧＰＵ　１２", "GPU 12"), ("記憶體洩漏", "记忆体泄漏"), ("⽂件⻓度", "文件长度"), ("裏裡", "里里")],
)
def test_folding(written, folded):
    assert fold(written) == folded


def test_folding_any_character_twice_changes_nothing_more():
    everything = "".join(map(chr, range(0x30000)))
    once = fold(everything)
    assert len(once) == len(everything)
    assert fold(once) == once


@given(texts)
def test_offsets_point_at_each_token_in_the_original(text):
    found = list(tokens(text))
    assert [key_of(text[token.start : token.end]) for token in found] == [token.text for token in found]
    edges = [edge for token in found for edge in (token.start, token.end)]
    assert edges == sorted(edges)


@given(texts)
def test_text_and_questions_are_cut_alike(text):
    assert analyser_for().analyse(fold(text))[0].partition("\t")[0].split() == key_of(without_invisibles(text)).split()


@given(texts)
def test_sentences_cover_the_text(text):
    assert "".join("".join(text[start:end] for start, end in sentence_spans(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("BERT Large", ["bertlarge", "bert", "large"]),
        ("bert-large", ["bertlarge"]),
        ("StreamSync", ["streamsync", "stream", "sync"]),
        ("max_workspace_size", ["maxworkspacesize", "workspace"]),
        ("v2.4.136", ["2.4.136", "2.4"]),
        ("hangs", ["hanging"]),
        ("數據庫連接", ["数据库", "连接"]),
    ],
)
def test_words_that_a_text_is_found_by(text, words):
    assert set(map(key_of, words)) <= set(analyser_for().analyse(fold(text))[1].split())


@pytest.mark.parametrize(("text", "other"), [("C++", "C"), ("C#", "C"), ("2.40", "2.4"), ("i20", "20")])
def test_words_that_a_text_is_not_found_by(text, other):
    assert key_of(other) not in analyser_for().analyse(fold(text))[1].split()


def test_a_dictionary_word_is_kept_whole_in_either_script():
    assert "飞桨" not in analyser_for().cut("安装飞桨")
    assert Analyser(["飛槳"]).cut("安装飞桨") == ["安装", "飞桨"]


def test_the_segmenter_agrees_with_jieba(tmp_path):
    reference = jieba.Tokenizer()
    reference.tmp_dir = str(tmp_path)
    for text in (
        "上八卡训练时显存不足",
        "南京市长江大桥",
        "研究生命的起源",
        "升级以后数据库连接池偶尔超时",
        "结婚的和尚未结婚的",
    ):
        assert analyser_for().cut(text) == reference.lcut(text, HMM=False)


@pytest.mark.parametrize(
    ("text", "language"),
    [("why is 云雀 slow", "en"), ("为什么 hang", "zh-Hans"), ("為什麼當機", "zh-Hant"), ("E1024", "en")],
)
def test_language(text, language):
    assert language_of(text) == language


def test_common_words_keep_the_spelling_that_the_segmenter_knows():
    assert (fold("用戶 集群 什麼"), stored_fold("用户 集群 什么")) == ("用户 集群 什么", "用戶 集羣 什幺")

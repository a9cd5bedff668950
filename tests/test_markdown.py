from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from manyways.markdown import markdown_code, markdown_table, markdown_text

WORDS = st.lists(
    st.sampled_from([*"\\`*_[]()<>&#|~!$;a1 \n", "<unk>", "&amp;", "``"]), min_size=1, max_size=12
).map("".join)


def rendered(markdown):
    """The kind and the content of each inline run."""
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    return [(run.type, run.content) for block in blocks for run in block.children or ()]


@given(WORDS.filter(str.split))
@example("Fewer <unk> with *byte_fallback* #")
def test_text_stays_text_in_a_heading_and_a_cell(text):
    plain = ("text", " ".join(text.split()))
    assert rendered(f"# {markdown_text(text)}") == [plain]
    assert rendered(markdown_table(["a"], [[text]])) == [("text", "a"), plain]


@given(WORDS)
def test_a_name_stays_one_code_span(text):
    name = f"`{text}.tsv"
    assert rendered(f"- {markdown_code(name)}") == [("code_inline", name.replace("\n", " "))]

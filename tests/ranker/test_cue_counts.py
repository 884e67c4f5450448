from hypothesis import example, given
from hypothesis import strategies as st

from meshstream.ranker.aspects.cue_counts import cue_counts


@given(
    st.lists(st.text("ab ", min_size=3, max_size=5), min_size=1, max_size=63),
    st.lists(st.text("ab é")),
)
@example([" is ", " is", "recent"], [" is is is recen", "", "is"])
@example(["aaa"] * 63, ["aaaaaaa"])
def test_cues_are_counted_as_python_counts_them(cues, texts):
    assert cue_counts(cues, texts).tolist() == [[t.count(cue) for t in texts] for cue in cues]

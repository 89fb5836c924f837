import math
import re

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from deteval.kernels.fields import split_fields

_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_texts = st.one_of(
    st.text("0123456789.-+eE#x \t\r\n\0é", max_size=40),
    st.lists(st.floats(allow_nan=False).map(repr) | st.from_regex(r"-?[0-9]{1,9}\.[0-9]{0,12}", fullmatch=True)).map(
        " ".join
    ),
)


@given(_texts)
@example("1 .5 5. . - +.e1 1e 1e+ 1..2 0x10 1e5x nan inf 1e999 9007199254740993 0.1234567890123456789")
@example("#a 1\r\n b#c\r\r#\n\n7")
def test_it_splits_and_rounds_as_python_does(text):
    content = text.encode()
    lines = [fields for line in content.splitlines() if (fields := line.split()) and not fields[0].startswith(b"#")]
    values, starts, begins, ends = split_fields(content)
    expected = [float(field) if _NUMBER.fullmatch(field) else math.nan for line in lines for field in line]
    np.testing.assert_array_equal(values, expected)
    assert np.diff(starts).tolist() == list(map(len, lines))
    assert [content[begin:end] for begin, end in zip(begins, ends, strict=True)] == [line[0] for line in lines]

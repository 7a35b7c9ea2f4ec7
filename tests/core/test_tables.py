import pytest

from dentometry import UsageError
from dentometry.core.tables import read_table


def sizes(tmp_path, text):
    (tmp_path / "sizes.csv").write_bytes(text.encode())
    rows = read_table(tmp_path / "sizes.csv", "name", "pixel_size")
    return {row["name"]: row.number("pixel_size") for row in rows}


@pytest.mark.parametrize(
    "text",
    [
        "name,pixel_size\na,0.125\n",
        "\ufeffOur images\r\n\r\nName;Pixel Size\r\n;\r\na;0,125\r\n",
        "pixel_size\tnote\tname\n 0.125\t\ta \n",
    ],
)
def test_a_spreadsheets_forms_read_alike(tmp_path, text):
    assert sizes(tmp_path, text) == {"a": 0.125}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("name,pixel_size\na,nan", "line 2: pixel_size must be a number"), ("name\na", "a header")],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        sizes(tmp_path, text)

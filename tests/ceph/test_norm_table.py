import pytest

from dentometry import UsageError
from dentometry.ceph.analyses import Norm, analyses_for


def norms(tmp_path, text, encoding="utf-8"):
    (tmp_path / "Björk.csv").write_bytes(text.encode(encoding))
    return analyses_for(20, "male", tmp_path / "Björk.csv")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            "analysis,measure,mean,sd,sex,source\nBjörk,SNA,83.5,3,,Müller\n"
            "Björk,Wits,0,2,female,Müller\nBjörk,Wits,-1.25,2,male,Müller\nBjörk,overjet,,,,",
            "utf-8",
        ),
        (
            "Our norms\r\nAnalysis;Measure;Mean;S.D.;Gender;Source\r\nBjörk;;;;;Müller\r\n"
            ";sna;83,5°;3°;both\r\n;WITS;0;2;F\r\n;Wits;-1,25 mm;2;M\r\n;;;\r\n;Overjet;n/a",
            "cp1252",
        ),
        (
            "measure\tsex\tnorm\tsource\nSNA\t\t83.5 ± 3\tMüller\nWits\tmen\t−1.25±2\noverjet",
            "utf-16",
        ),
        (
            "Measure,Sex,Mean (deg),Std. Dev. (deg),Source\nSNA,,83.5,3,Müller\n"
            "Wits,M,-1.25 +/- 2\noverjet",
            "utf-8",
        ),
    ],
)
def test_a_spreadsheets_norms_read_like_clean_ones(tmp_path, text, encoding):
    assert norms(tmp_path, text, encoding) == {
        "Björk": {
            "SNA": Norm(83.5, 3, "Müller", None),
            "Wits": Norm(-1.25, 2, "Müller", "male"),
            "overjet": None,
        }
    }


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("SNAA,82,ours", "line 2: 'SNAA' is not a measure; did you mean 'SNA'"),
        ("FHI,63.5%,ours", "mean must be a number"),
        ("FHI,63.5,ours,,%", "FHI is in ratio"),
        ("SNA,82,ours,9-12", "'age' is not read"),
        ("SNA,82,ours\nSNA,80,ours", "line 3: Björk has two norms of SNA"),
        ("SNA,82", "give a source"),
    ],
)
def test_a_mistake_is_named(tmp_path, rows, cause):
    with pytest.raises(UsageError, match=cause):
        norms(tmp_path, f"measure,mean,source,age,unit\n{rows}")


def test_toml_reads_as_notepad_saves_it(tmp_path):
    text = '[Ours]\r\nsource = "Müller"\r\nSNA =\xa0{ mean = 82 }'
    for encoding in ("utf-16", "cp1252"):
        (tmp_path / "norms.toml").write_bytes(text.encode(encoding))
        found = analyses_for(None, None, tmp_path / "norms.toml")
        assert found == {"Ours": {"SNA": Norm(82, None, "Müller", None)}}

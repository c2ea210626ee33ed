"""Text files of points, as people and spreadsheets save them."""

from fractions import Fraction

import polyregions as pr
import pytest
from polyregions._storage.points import read_points


@pytest.fixture
def read(tmp_path):
    def read_text(text, names=(), count=2):
        (tmp_path / "p.csv").write_bytes(text.encode())
        return read_points(tmp_path / "p.csv", count, names).tolist()

    return read_text


def test_numbers_keep_their_meaning(read):
    text = "\ufeff0.1, -1/3 # a comment\r\n\r\n1e2\t9007199254740993"
    assert read(text) == [[0.1, Fraction(-1, 3)], [100, 2**53 + 1]]


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n0,1\n1.5,-2\n",
        "My 2 points,\n\nfirst input,second input\n0,1\n,\n1.5,-2\n,\n",
        "sep=;\n0;1\n1.5;-2",
        "0;1\n1,5;-2",
        "0\t1\n1,5\t\N{MINUS SIGN}2",
        '"0","1"\n"1,5", "-2"\n',
        ",0,1,,\n,1.5,-2,,\n",
        ",x,y\na,0,1\nb,1.5,-2\n",
        ",0,1\n0,0,1\n1,1.5,-2\n",
        "name,x,note,y\ncat,0,,1\nimg2.png,1.5,checked,-2\n",
        "#X,Y\n0,1 #NOTE\n1.5,-2 # N/A\n",
        "0,1\n0,1\n1.5,-2\n",
        "Table 1\nx1,x2\nm,kg\n0,\t1\n1.5, -2\t\n",
        "Rows 1 to 2\nA,B\n0,1\n1.5,-2\n",
        "# the class of these is 3\n0,1\n1.5,-2\n",
        "#,x,y\n7,0,1\n8,1.5,-2\n",
        "\t0 1\n\t1.5 -2\n",
        "x y\n  0   1\n1.5 \t -2",
    ],
)
def test_other_spellings(text, read):
    assert read(text) == [[0, 1], [1.5, -2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1;2\n1,234;2", "line 2: the comma in '1,234' may mark decimals or thousands"),
        ("1,5;2\n2.5;1", "line 1: the comma in '1,5'"),
        ("1,5 2,5\n1,5 2,5", "line 1, column 2: '5 2' is not a number; .* one of comma"),
        ("1,,2\n,3,4", "line 1, column 2: the cell is empty"),
        ("1,2\n3,", "line 2, column 2: the cell is empty"),
        ("1,x\n3,4", "it must hold 2 points, one a line, but has only 1 from line 2"),
        ("1 000;2\n3;4", "line 1, column 1: '1 000' is not a number"),
        ("x,y\n#N/A,2\n3,4", "it must hold 2 points.* only 1 from line 3.*# starts a comment"),
        ("1;#DIV/0!\n3;4", "line 1, column 2: the cell is empty, or a comment"),
        ("x,y\n3,4\n1,n/a", "line 3, column 2: 'n/a' is not a number"),
        ("x,y\n", "it holds no numbers"),
        ("1,0\n3,4\n5,6", "it must hold 2 points.* goes on at line 3.*Headings"),
        ("x2,x1,x0\n1,2,3\n4,5,6", "the heading 'x2' comes before 'x1'"),
        ("# X[10] X[9]\n1,2\n4,5", r"the heading 'X.10.' comes before"),
        ("Y;X\nm;m\n1;2\n4;5", "the heading 'y' comes before 'x'"),
        ("Label,a,b\n1,2,3\n4,5,6", "the column 'Label' seems to be no input"),
        ("Unnamed: 0,a,b\n1,2,3\n4,5,6", "the column 'Unnamed: 0'"),
        ("x1,x2,y\n1,2,3\n4,5,6", "the column 'y'"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(text, message, read):
    with pytest.raises(pr.FormatError, match=f"p.csv: {message}"):
        read(text)


def test_a_row_of_a_large_image(read):
    assert read("0.25 " * 40_000, count=1) == [[0.25] * 40_000]


NAMES = (("age", 1), ("blood_test", 2))


@pytest.mark.parametrize(
    "text",
    [
        "1,2,3\n4,5,6",
        "x1,x2,x3\n1,2,3\n4,5,6",
        "# two patients, both old\n1,2,3\n4,5,6",
        "Blood test 2;AGE;Blood test 1\n3;1;2\n6;4;5",
        "Patients,,\nblood_test[0],blood_test[1],age\nmg,mg,years\n2,3,1\n5,6,4",
        "# blood_test_0,blood_test_1,age\n2 3 1\n5 6 4",
        ",date,blood_test_0,label,blood_test_1,age\n0,2024-01-02,2,1,3,1\n1,2024-01-03,5,,6,4",
    ],
)
def test_columns_go_to_the_inputs_that_they_name(text, read):
    assert read(text, NAMES) == [[1, 2, 3], [4, 5, 6]]


@pytest.mark.parametrize(
    "headings",
    [
        "first,second,years",
        "blood_test,blood_test,age",
        "age,age,blood_test_0",
        "blood_test,age",
        "# b,c,age",
    ],
)
def test_headings_that_do_not_match_the_names_are_refused(headings, read):
    with pytest.raises(pr.FormatError, match=r"do not name each .*: age, blood_test_0 to blood_test_1"):
        read(f"{headings}\n1,2,3\n4,5,6", NAMES)

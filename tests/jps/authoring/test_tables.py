import io
import tracemalloc

import pytest

from conformkit import jps
from conformkit.jps.authoring.tables import BadTable, Table
from conformkit.jps.batch import Line
from conformkit.jps.values import plain
from tests.packs import all_of, fact, pack

ORDERED, FLAG, TEXT, NUMBER = fact("/a", "less-than", "5"), fact(value=True), fact(value="Zürich"), fact(value=3)
ORDERS = pack(all_of(fact("/order/total", "less-than", "5"), fact("/city", "equals", "Zürich")))
ORDER = ("A-1", {"order": {"total": "19.99"}, "city": "Zürich"}, {"form": "present"})


def rows(content, document=ORDERS, **options):
    stream = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    return [
        row.answer.message if isinstance(row, Line) else (row.id, plain(row.facts.value), row.evidence)
        for row in Table(stream, jps.load_pack(document), **options)
    ]


def read(cell, *conditions, delimiter=",", **options):
    (row,) = rows(f'id{delimiter}/a\nx{delimiter}"{cell}"', pack(all_of(*conditions)), **options)
    return row if isinstance(row, str) else row[1]


@pytest.mark.parametrize(
    "content",
    [
        "id,/order/total,/city,evidence:form\nA-1,19.99,Zürich,present\n",
        "\ufeffid;/order/total;/city;evidence:form\r\nA-1;19,99;Zürich;TRUE\r\n;;;\r\n",
        "sep=;\rID;Order Total;CITY;form\rA-1;19,99 €;Zürich;Yes",
        'Orders, by city\nCity\n\n\tid\torder.total\tcity\tnote\tEvidence: form\n\tA-1\t$19.99\tZürich\t"a\nb"\t1\n',
        ' id , /order/total , "/city",evidence:form,\nA-1, 19.99 , " Zürich ", Present ,,\n',
        "id|/order/total|/city|form\nid|/order/total|/city|form\nA-1|19.99|Zürich|y\n",
        "id,/order/total,/city,form,city,note\nA-1,19.99,Zürich,y,Bern,".encode() + b"caf\xe9",
    ],
)
def test_a_file_as_spreadsheets_save_it_gives_the_same_inputs(content):
    assert rows(content) == [ORDER]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_read_when_it_is_named(encoding):
    assert rows("id,/order/total,/city,form\nA-1,19.99,Zürich,y".encode(encoding), encoding=encoding) == [ORDER]


@pytest.mark.parametrize(
    ("cell", "conditions", "value"),
    [
        ("1.234", [ORDERED], "1.234"),
        ("1,234.50", [ORDERED], "1234.50"),
        ("1.234,50", [ORDERED], "1234.50"),
        ("1\u202f234,5", [ORDERED], "1234.5"),
        ("12,34,567", [ORDERED], "1234567"),
        ("0,125", [ORDERED], "0.125"),
        ("($1,200.00)", [ORDERED], "-1200.00"),
        ("\u2212.5", [ORDERED], "-0.5"),
        ("12.50-", [ORDERED], "-12.50"),
        ("1.25E-05", [ORDERED], "0.0000125"),
        ("Zu\u0308rich", [TEXT], "Zürich"),
        ("+007", [ORDERED], "7"),
        ("n/a", [ORDERED, fact(value="n/a")], "n/a"),
        ("7", [ORDERED, NUMBER], "7"),
        ("3.0", [NUMBER], 3.0),
        ("1E+3", [NUMBER], 1000.0),
        ("FALSE", [FLAG], False),
        ("true", [FLAG, TEXT], True),
        ("true", [TEXT], "true"),
        ("007", [fact(value="007")], "007"),
        ("NULL", [fact(value=None)], None),
        ("[1, 2]", [fact(value=[1])], [1, 2]),
    ],
)
def test_a_cell_is_typed_by_how_the_pack_uses_it(cell, conditions, value):
    assert repr(read(cell, *conditions)) == repr({"a": value})


@pytest.mark.parametrize(
    ("cell", "conditions", "cause"),
    [
        ("1,234", [ORDERED], "may be 1234 or 1.234"),
        ("3", [ORDERED, NUMBER], 'may be the number 3 or "3"'),
        ("true", [FLAG, fact(value="true")], 'may be true or "true"'),
        ("", [fact(value="")], 'a missing fact or ""'),
        ("", [ORDERED, fact(value=None)], "a missing fact or null"),
        ("7", [fact(value="007")], 'made of "007"'),
        ("TRUE", [fact(value="true")], 'made of "true"'),
        ("1.23E+11", [ORDERED], "rounds it"),
        ("15%", [ORDERED], "is not a decimal"),
        ("1,2,3", [ORDERED], "is not a decimal"),
        ("WAHR", [FLAG], "is not a boolean"),
        ("#N/A", [TEXT], "a spreadsheet's error"),
    ],
)
def test_an_ambiguous_or_unfitting_cell_is_its_rows_error(cell, conditions, cause):
    message = read(cell, *conditions)
    assert message.startswith('column "/a": ')
    assert cause in message


def test_the_decimal_mark_settles_a_number_that_could_be_read_both_ways():
    assert "may be 1.234 or 1234" in read("1.234", ORDERED, delimiter=";")
    assert read("1.234", ORDERED, delimiter=";", decimal_mark=",") == {"a": "1234"}
    assert read("1,234", ORDERED, decimal_mark=".") == {"a": "1234"}


def test_a_bad_row_does_not_spoil_the_others():
    content = (
        b'/order/total,/city,form\n19,99,Bern,y\n1,Z\xfcrich,y\n1,"a"b,y\n1,Bern,maybe\n,Bern\n1,"open\n2,Bern,y\n'
    )
    extra, undecoded, misquoted, state, short, unclosed = rows(content)
    assert ("4 cells" in extra, "not utf-8" in undecoded, "quotes" in misquoted, "maybe" in state) == (True,) * 4
    assert (short, "as far as line 8" in unclosed) == ((None, {"city": "Bern"}, {}), True)


def test_a_fact_and_one_inside_it_cannot_both_be_given():
    document = pack(all_of(fact("/a", "equals", "none"), fact("/a/0", "equals", "x")))
    outer, inner, both = rows("/a,/a/0\nnone,\n,x\nnone,x", document)
    assert (outer[1], inner[1], "lies inside" in both) == ({"a": "none"}, {"a": ["x"]}, True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no row near the top"),
        ("total,town\n1,Bern", "such as /order/total, /city"),
        ("/city,/city", "columns 1 and 2 both hold /city"),
        ("/city,evidence:from", 'did you mean "evidence:form"'),
        ("/city\nBern".encode("utf-16"), "give its --encoding"),
    ],
)
def test_a_file_without_a_usable_header_is_refused(content, cause):
    with pytest.raises(BadTable, match=cause):
        rows(content)


def test_a_heading_that_fits_two_paths_is_refused():
    with pytest.raises(BadTable, match="may be /a/b or /a_b"):
        rows("a.b\n1", pack(all_of(fact("/a/b"), fact("/a_b"))))


def test_rows_are_not_kept():
    table = Table(io.BytesIO(b"/order/total,/city\n" + b"1.5,Bern\n" * 3000), jps.load_pack(ORDERS))
    tracemalloc.start()
    try:
        assert sum(1 for _ in table) == 3000
        assert tracemalloc.get_traced_memory()[1] < 150_000
    finally:
        tracemalloc.stop()

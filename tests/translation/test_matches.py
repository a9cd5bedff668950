from manyways import CloseMatches, Match

PAIRS = [
    ("Take two tablets a day.", "Minum dua tablet sehari."),
    ("Take one tablet a day.", "Minum satu tablet sehari."),
    ("The clinic's closed.", "Klinik tutup."),
]


def test_the_closest_pairs_come_first_and_distant_ones_never():
    found = CloseMatches(PAIRS).find("Take ten tablets a day.")
    assert [match.target for match in found] == [PAIRS[0][1], PAIRS[1][1]]
    assert found[0].similarity == 1 - 2 / len(PAIRS[0][0])
    assert CloseMatches(PAIRS).find("Take ten tablets a day.", most=1) == found[:1]
    assert CloseMatches(PAIRS).find("") == []


def test_only_the_same_text_is_an_exact_match_however_it_is_typed():
    matches = CloseMatches(PAIRS)
    assert matches.find(" The clinic’s\xa0closed.") == [Match(*PAIRS[2], 1.0)]
    assert matches.find("THE CLINIC'S CLOSED.") == [Match(*PAIRS[2], 0.99)]


def test_pairs_come_and_go():
    matches, (source, old) = CloseMatches(PAIRS), PAIRS[2]
    matches.add(source, "Kliniknya tutup.")
    assert [match.target for match in matches.find(source)] == ["Kliniknya tutup.", old]
    for target in (old, old, "Kliniknya tutup."):
        matches.remove(source, target)
    assert matches.find(source) == []

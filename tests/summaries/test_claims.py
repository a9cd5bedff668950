import pytest

from manyways.summaries.claims import false_claim, learn_claims, usages
from manyways.summaries.facts import Bearing, Row
from manyways.summaries.plans import FACT, NAME


@pytest.mark.parametrize(
    ("text", "bearing", "seen", "other"),
    [
        (f"the visiting {NAME} won", Bearing.DISTINCTIVE, "home=no", "home=yes"),
        (f"shot a stellar {FACT} percent", Bearing.STATED, "high", "low"),
    ],
)
def test_an_adjective_claims_what_held_in_its_few_uses(text, bearing, seen, other):
    def usages_with(fact):
        return list(usages(text.split(), [Row("slot", "0", {fact: bearing})], "team"))

    claims = learn_claims(usages_with(seen) * 2).claims
    assert not any(false_claim(claims, usage) for usage in usages_with(seen))
    assert any(false_claim(claims, usage) for usage in usages_with(other))

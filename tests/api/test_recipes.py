import re

from tests.support.requests import DIGITS, detail, ok


def passwords(api, **request):
    return api.post("/v1/passwords", json={"preset": "door", "count": 200, **request})


def test_a_stored_recipe_is_a_preset_until_it_is_replaced_or_deleted(api):
    ok(api.put("/v1/recipes/door", json={"pipeline": DIGITS}))
    assert all(re.fullmatch(r"\d{6}", each) for each in ok(passwords(api))["passwords"])

    policy = {"rules": "minlength: 8; maxlength: 8; allowed: digit;"}
    ok(api.put("/v1/recipes/door", json=policy))
    assert ok(api.get("/v1/recipes/door"))["recipe"] == policy
    assert [each["name"] for each in ok(api.get("/v1/recipes"))["recipes"]] == ["door"]
    assert all(re.fullmatch(r"\d{8}", each) for each in ok(passwords(api))["passwords"])

    ok(api.delete("/v1/recipes/door"))
    assert detail(passwords(api), 422).startswith("preset")


def test_a_request_can_tighten_a_stored_recipe_but_not_loosen_it(api):
    stored = {"pipeline": DIGITS, "exclude": "012", "min_bits": 10, "rules": "minlength: 6;"}
    ok(api.put("/v1/recipes/door", json=stored))
    assert set("".join(ok(passwords(api, exclude="34"))["passwords"])) == set("56789")
    assert detail(passwords(api, exclude="34567", min_bits=1), 422).startswith("min_bits")
    assert detail(passwords(api, rules="minlength: 1;"), 422).startswith("rules")


def test_a_recipe_that_cannot_work_leaves_the_stored_one_as_it_was(api):
    ok(api.put("/v1/recipes/door", json={"pipeline": DIGITS}))
    detail(api.put("/v1/recipes/door", json={"pipeline": DIGITS, "min_bits": 64}), 422)
    assert ok(api.get("/v1/recipes/door"))["recipe"] == {"pipeline": DIGITS}


def test_a_built_in_preset_cannot_be_shadowed(api):
    assert "built-in" in detail(api.put("/v1/recipes/default", json={"pipeline": DIGITS}), 422)


def test_recipes_belong_to_one_app(server, api):
    ok(api.put("/v1/recipes/door", json={"pipeline": DIGITS}))
    with server.client() as other:
        detail(passwords(other), 422)
        detail(other.delete("/v1/recipes/door"), 404)


def test_a_request_cannot_weaken_what_a_stored_recipe_means_by_default(api):
    ok(api.put("/v1/recipes/door", json={"rules": "maxlength: 40"}))
    plain = ok(passwords(api))
    assert ok(passwords(api, min_bits=8))["pipeline"] == plain["pipeline"]
    assert ok(passwords(api, forbid=["smith"]))["pipeline"] == plain["pipeline"]
    assert ok(passwords(api, exclude="aeiou", min_bits=8))["min_entropy_bits"] >= 70
    assert "list" in detail(passwords(api, list="eff_short"), 422)

    ok(api.put("/v1/recipes/door", json={}))
    detail(passwords(api, rules="maxlength: 4; allowed: digit"), 422)
    assert ok(passwords(api, min_bits=8))["min_entropy_bits"] > 70

    ok(api.put("/v1/recipes/door", json={"pipeline": DIGITS}))
    assert detail(passwords(api, exclude="01234567"), 422).startswith("min_bits")
    assert "1984" not in " ".join(ok(passwords(api, forbid=["1984"]))["passwords"])


def test_an_apps_own_recipe_keeps_its_name_when_a_preset_takes_it_too(api):
    ok(api.put("/v1/recipes/sentence", json={"pipeline": DIGITS}))
    assert all(map(str.isdigit, ok(passwords(api, preset="sentence"))["passwords"]))
    assert "sentence" not in [each["name"] for each in ok(api.get("/v1/presets"))["presets"]]
    ok(api.delete("/v1/recipes/sentence"))
    assert ok(passwords(api, preset="sentence"))["min_entropy_bits"] >= 70

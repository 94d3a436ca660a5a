import pytest

from tests.support.hands import Hand, metronome, on_clock, retimed


def test_a_profile_is_ready_at_five_samples(user):
    first = user.enroll(user.hand.samples(4))
    assert first == {"samples": 4, "required": 5, "ready": False, "skipped": []}
    assert user.verify()["reason"] == "not_enrolled"
    assert user.enroll(user.hand.samples(1))["ready"]
    assert user.verify()["posterior"] is not None


def test_each_skipped_sample_has_its_index_and_reason(user):
    hand = user.hand
    good = hand.samples(2)
    unfit = {
        "odd_length": Hand(1, keys=11).sample(),
        "not_typed": hand.sample(flags=["pasted"]),
        "too_short": Hand(1, keys=5).sample(),
        "synthetic": metronome(),
        "too_little_evidence": on_clock(hand.sample(), 100),
    }
    reply = user.enroll([*unfit.values(), *good, retimed(good[0], lambda time: time + 5000)])
    skipped = {each["index"]: each["reason"] for each in reply["skipped"]}
    assert (reply["samples"], skipped) == (2, dict(enumerate(unfit)) | {7: "duplicate"})
    assert user.enroll(good[1:])["skipped"] == [{"index": 0, "reason": "duplicate"}]


def test_another_length_is_a_conflict_unless_it_replaces(api, enrolled):
    longer = Hand(1, keys=12).samples(6)
    assert api.post(f"{enrolled.path}/enrollments", json={"samples": longer}).status_code == 409
    assert enrolled.get()["profiles"][0]["samples"] == 10
    assert enrolled.enroll(longer, replace=True)["samples"] == 6


def test_replacing_with_nothing_usable_loses_nothing(api, enrolled):
    body = {"samples": [enrolled.hand.sample(flags=["pasted"])], "replace": True}
    assert api.post(f"{enrolled.path}/enrollments", json=body).status_code == 422
    assert enrolled.get()["profiles"][0]["samples"] == 10


def test_each_phrase_and_input_has_its_own_profile(enrolled):
    enrolled.enroll(Hand(1, input="touch").samples(2))
    enrolled.enroll(Hand(2, keys=6, input="keypad").samples(5), phrase="pin")
    assert enrolled.get()["profiles"] == [
        {
            "phrase": "password",
            "input": "keyboard",
            "samples": 10,
            "ready": True,
            "any_text": False,
        },
        {"phrase": "password", "input": "touch", "samples": 2, "ready": False, "any_text": False},
        {"phrase": "pin", "input": "keypad", "samples": 5, "ready": True, "any_text": False},
    ]


@pytest.mark.parametrize("how", ["delete", "replace"])
def test_a_password_change_voids_only_that_phrases_verifications(api, enrolled, how):
    before, other_phrase = enrolled.verify(), enrolled.verify(phrase="pin")
    if how == "delete":
        assert api.delete(f"{enrolled.path}/profiles/password").status_code == 204
    else:
        enrolled.enroll(Hand(1).samples(1), replace=True)
    late = api.post(f"/v1/verifications/{before['id']}/outcome", json={"genuine": True})
    assert late.status_code == 404
    assert enrolled.verify()["reason"] == "not_enrolled"
    assert enrolled.report(other_phrase)["learned"]


def test_deleting_a_profile_does_not_end_a_lock(api, enrolled):
    for _ in range(5):
        enrolled.rejected()
    api.delete(f"{enrolled.path}/profiles/password")
    assert enrolled.verify()["reason"] == "locked"


@pytest.mark.parametrize(
    ("samples", "place"),
    [
        ([], "samples"),
        ([{"keys": []}] * 501, "samples"),
        ([{"keys": [{"down": 4321}] * 257}], "samples[0].keys"),
        ([{"keys": [{"down": 4321, "key": "a"}]}], "samples[0].keys[0].key"),
        ([{"keys": [{"down": 4321, "up": 1}]}], "samples[0]"),
        ([Hand(0).sample(), Hand(0, input="touch").sample()], "samples[1].input"),
    ],
)
def test_a_bad_request_names_its_place_repeats_no_timing_and_stores_nothing(user, samples, place):
    reply = user.api.post(f"{user.path}/enrollments", json={"samples": samples})
    assert reply.status_code == 422
    assert reply.json()["detail"].startswith(f"{place}: ")
    assert "4321" not in reply.text
    assert user.api.get(user.path).status_code == 404

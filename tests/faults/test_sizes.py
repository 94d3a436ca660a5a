"""Users who differ only in their password's length, and in the scores that follow from it."""

from app.services.retries import Retry
from app.store.event_tables import events
from app.store.tables import metadata
from tests.support.hands import Hand
from tests.support.services import Calls

DEVICE = {"device_id": "laptop"}


def seen_from_outside(caller, user):
    """The user's rows, with each text and each sealed value as its size, less serial numbers."""
    subject = caller.subject(user)
    with caller.store.reading() as connection:
        return sorted(
            repr(
                [
                    len(value) if isinstance(value, bytes | str) else value
                    for value in row[table is events :]
                ]
            )
            for table in metadata.sorted_tables
            if "subject" in table.c
            for row in connection.execute(table.select().where(table.c.subject == subject))
        )


def life_of(caller, length):
    """What the database shows after each stage of one user's life."""
    user, hand = f"user {length:02}", Hand(length, keys=length)
    # Only the longer passwords earn strong accepts, which are learned.
    calls, ratio = Calls(caller), 9.0 if length > 9 else 1.0

    def log_in(number, sample):
        retry = Retry(f"{user} {number}", bytes(32))
        return calls.verify(user, number, ratio, retry, sample=sample, context=DEVICE)

    log_in(0, hand.sample())
    yield seen_from_outside(caller, user)
    calls.enroll(user, 1, samples=hand.samples(6), context=DEVICE)
    yield seen_from_outside(caller, user)
    for number in range(2, 20):
        verification = log_in(number, hand.sample())
        assert (verification.decision, verification.learned) == ("accept", length > 9)
        if number % 6 == 0:
            yield seen_from_outside(caller, user)
    calls.report(log_in(20, Hand(0, keys=length - 1).sample()).id, 20)
    yield seen_from_outside(caller, user)


def test_no_size_and_no_flag_tells_a_length_up_to_32(embedded_site):
    caller = embedded_site.new_caller()
    lives = {length: list(life_of(caller, length)) for length in (7, 9, 10, 19, 32, 33)}
    assert [length for length in lives if lives[length] == lives[7]] == [7, 9, 10, 19, 32]

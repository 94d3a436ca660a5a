"""The guide's three rules find what it says they find."""

import json
import shutil
import subprocess

import pytest

from tests.support.checkout import ROOT, blocks


def test_each_alert_fires_for_its_own_story_and_no_other():
    if not shutil.which("jq"):
        pytest.skip("install jq")
    change = {"key": "k", "old": {"mode": "shadow"}, "new": {"mode": "enforce"}}
    story = [
        {"type": "verification.rejected", "user": "tired"},
        {"type": "device.confirmed", "user": "tired", "device_id": "phone"},
        {"type": "device.confirmed", "user": "locked", "device_id": "laptop"},
        {"type": "lock.started", "user": "locked"},
        {"type": "factor.failed", "user": "phished"},
        {"type": "policy.changed", **change},
        {"type": "device.confirmed", "user": "phished", "device_id": "thief"},
    ]
    lines = "\n".join(json.dumps(event | {"id": id}) for id, event in enumerate(story, 1))
    found = [
        json.loads(subprocess.check_output(["jq", "--slurp", rule], input=lines, text=True))
        for rule in blocks(ROOT / "docs/events.md", "jq")
    ]
    assert found == [["locked", "phished"], [{"user": "phished", "device_id": "thief"}], [change]]
